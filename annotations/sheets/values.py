"""What a clinician's word in a cell stands for. A word that could mean two things gets no proposal."""

import re
from collections.abc import Sequence

from annotations.sheets.text import folded, words

MISSING = re.compile(
    r"|n ?a|n d|nan|null|missing|unknown|unspecified|nao informado"
    r"|not (informed|known|recorded|reported|stated|available|applicable)"
)
HABITS = {
    "never": "no|n|false|none|nao|(never|non) ?(smok|drink|us)(er|ed)|never",
    "former": "(former|ex|past|previous) ?(smoker|drinker|user)?|quit|stopped",
    "current": "yes|y|true|sim|current|(current )?(smoker|drinker|user)",
}
SIDE = "(?:(?:left|right|upper|lower|lateral|ventral|dorsal|anterior|posterior|hard|soft) )*"
MEANINGS = {
    "sex": {"female": "f|female|woman|feminino|femenino", "male": "m|male|man|masculino", "other": "other"},
    "tobacco": HABITS,
    "alcohol": HABITS,
    "kind": {"histology": "histology|histopathology|h e|slide", "photograph": "(clinical )?photo(graph)?"},
    "oral_site": {
        "tongue": f"{SIDE}((border|dorsum|tip) of (the )?)?tongue|lingua",
        "floor": f"{SIDE}floor( of (the )?mouth)?|mouth floor|fom|assoalho",
        "buccal": f"{SIDE}(buccal|cheek)( mucosa)?|mucosa jugal",
        "gingiva": f"{SIDE}(gingivae?|gums?|alveolus|(gingiva or )?alveolar ridge)|gengiva",
        "palate": f"{SIDE}palate|palato",
        "lip": f"{SIDE}(lips?|labial mucosa)|labio",
        "retromolar": f"{SIDE}retromolar( area| trigone| pad)?",
        "oropharynx": f"{SIDE}(oropharynx|tonsil)",
        "other": "other",
    },
}
LESION = "(?:(?:oral )?(?:leu[ck]oplakia|erythroplakia|hyperkeratosis) )?"
DYSPLASIA = "(?:oral )?(?:epithelial )?dysplasia"
# Each diagnosis, and the names that a scale may have for it, closest first.
DIAGNOSES = {
    f"{LESION}(no|without|negative for) {DYSPLASIA}|non ?dysplastic": (
        "no dysplasia",
        "without dysplasia",
        "none",
    ),
    f"{LESION}(with )?{DYSPLASIA}|dysplastic|oed": ("dysplasia", "with dysplasia"),
    **{
        f"{LESION}(with )?{grade}( {DYSPLASIA}| oed)?": (grade, f"{grade} dysplasia", "dysplasia")
        for grade in ("mild", "moderate", "severe")
    },
    "o?scc|((oral )?squamous cell )?carcinoma": ("oscc", "scc", "carcinoma", "malignant"),
    "normal|healthy": ("normal", "healthy"),
}


def is_missing(cell: str) -> bool:
    # A lone “+” is an answer, and the user's to map.
    return bool(MISSING.fullmatch(words(cell))) and "+" not in cell


def meaning(field: str, cell: str) -> str | None:
    text = words(cell)
    return next((value for value, pattern in MEANINGS[field].items() if re.fullmatch(pattern, text)), None)


def propose_value(field: str, cell: str, choices: Sequence[str]) -> str | None:
    """One of `choices`, blank for a cell that says it is unknown, or None if the user must say."""
    for choice in choices:
        if folded(choice) == folded(cell):
            return choice
    if is_missing(cell):
        return ""
    if re.search(r"[?<>≤≥+]", cell):  # “Severe?” is not “severe”
        return None
    return _grade(words(cell), choices) if field == "diagnosis" else meaning(field, cell)


def _grade(text: str, scale: Sequence[str]) -> str | None:
    names = next((names for pattern, names in DIAGNOSES.items() if re.fullmatch(pattern, text)), ())
    for name in (text, *names):
        if len(grades := [grade for grade in scale if words(grade) == name]) == 1:
            return grades[0]
    return None
