"""Places in the mouth, as clinicians write them in English, Portuguese and Spanish."""

import re

from annotations.sheets.text import words

# Names that hold another place's word, and ICD-O's topography codes. They are read first.
PHRASES = {
    "oropharynx": r"base (of (the )?|d[ae] (la )?)?(tongue|lingua|lengua)|tongue base"
    r"|c0[19]( ?\d)?|c10( ?\d)?",
    "buccal": r"gingivo ?buccal( sulcus)?|sur?l?co gen?i?n?givo ?\w+|c06 ?[01]",
    "retromolar": r"c06 ?2",
    "lip": r"(mucosa|semimucosa) labial|labial mucosa|c00( ?\d)?",
    "tongue": r"(borda|bordo|borde|dorso|ventre|vientre|apice) (lateral )?lingual|c02( ?\d)?",
    "gingiva": r"c03( ?\d)?",
    "floor": r"c04( ?\d)?",
    "palate": r"c05( ?\d)?",
}
NOUNS = {
    "tongue": "tongue|lingua|lengua",
    "floor": "floor(?= of|$)|mouth floor|fom|a?s?soalho|(piso|suelo|pavimento)(?= d[aeo]| bucal| oral|$)",
    "buccal": "cheeks?|bochechas?|mejillas?|carrillos?|[jy]ugal|buccal mucosa|bm|gbs",
    "gingiva": "gingiva[el]?|gums?|gengiva[ls]?|encias?|alveolus|alveolar|rebord[eo]",
    "palate": "palate|palato|paladar|uvula",
    "lip": "lips?|labios?|vermill?ion|vermelhao|bermellon",
    "retromolar": "retro ?molar|rmt|trigono",
    "oropharynx": "oropharynx|orofaringe|tonsil(s|lar|a)?|amigdalas?",
}
# These count only alone: the buccal gingiva is gingiva.
ADJECTIVES = {"buccal": "buccal|vestibule|vestibulo", "palate": "palatal|palatina", "floor": "sublingual"}
# In the mouth, but in none of our sites for certain.
ELSEWHERE = (
    r"mucosa|comm?iss?ur[ae]|sulcus|sulco|surco|mandib\w+|maxil\w+|jaw|lingual|labial|bucal|mouth|"
    r"oral cavity|cavidade? oral|fren(um|ulum|ulo|illo)|freio|tuberosi\w+|dorsum|ventral|"
    r"lateral border|c06( ?\d)?"
)
INSTITUTION = re.compile(
    r"\b(hosp\w*|clinic[as]?|cent(re|er|ro)|universi\w+|institut\w+|facul\w+|school|college|infirmary|nhs)\b"
)
# Without its point, “C02” is a centre's code as readily as the tongue's.
BARE_CODE = re.compile(r"c\d{2,3}", re.IGNORECASE)
DOUBT = re.compile(r"\b(not|no|non|nao|except|exceto|excepto|near|or|ou)\b")


def place_named(cell: str) -> str | None:
    """One of our oral sites, unless the cell names none or several."""
    text = words(cell)
    if text in ("other", "outro", "outra", "otro", "otra"):
        return "other"
    found = _places(text)
    is_plain = text == "gingiva or alveolar ridge" or not DOUBT.search(text)
    return found.pop() if len(found) == 1 and is_plain else None


def is_in_mouth(cell: str) -> bool:
    text = words(cell)
    return not is_institution(cell) and bool(_places(text) or re.search(rf"\b({ELSEWHERE})\b", text))


def is_institution(cell: str) -> bool:
    return bool(INSTITUTION.search(words(cell)))


def _places(text: str) -> set[str]:
    found: set[str] = set()
    for patterns in (PHRASES, NOUNS, ADJECTIVES):
        if found and patterns is ADJECTIVES:
            break
        for place, pattern in patterns.items():
            text, count = re.subn(rf"\b({pattern})\b", "-", text)
            if count:
                found.add(place)
    return found
