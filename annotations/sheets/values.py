"""What a clinician's word in a cell stands for. A word that could mean two things gets no proposal."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from annotations.sheets.places import place_named
from annotations.sheets.text import folded, words

MISSING = re.compile(
    r"|n ?a|n d|nan|null|missing|unknown|unspecified|nao informado|desconhecido|desconocido|ignorado"
    r"|sem (dados?|informacao)|sin (datos?|informacion)|no (consta|informado)"
    r"|not (informed|known|recorded|reported|stated|available|applicable)"
)
NOT_CALCULATED = "#NOT CALCULATED"  # stands for a formula that was saved without its result
# What a spreadsheet shows in place of a value, and a long code that it has rounded.
ERROR = re.compile(rf"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)|{NOT_CALCULATED}", re.IGNORECASE)
SPOILED = re.compile(rf"{ERROR.pattern}|\d[.,]\d+E\+\d+", re.IGNORECASE)
SUMMARY = re.compile(
    r"(grand |sub ?|column |overall )?(total(s|es)?|totais)( [a-z ]+)?( n \d+)?"
    r"|(sum|soma|somatorio|suma|sumatoria|mean|average|media|promedio|count|contagem|recuento)"
    r"( (of|de|d[ao]s?) .+)?"
    r"|avg|median|mediana|std ?dev|standard deviation|desvio padrao|desviacion (estandar|tipica)"
)
CODE = re.compile(r"\d(?!\d*\))")  # a digit, other than in “Total (n=12)”
YES_OR_NO = re.compile("yes|no|true|false|sim|n[aã]o|s[ií]|checked|unchecked", re.IGNORECASE)
LESION_TYPE = re.compile(
    r"\D*\b(\w*(plakia|plasia|ceratose|keratosis|queratosis)|li(ch|qu)en\w*|ulcer\w*|carcinoma|"
    r"(ch|qu)eiliti?[se]|fibro(sis|se|ma)|papill?oma|candid\w+|o?scc|olp|osm?f|pvl|opmd|"
    r"(in|ex)c?isional)\b\D*|cases?|casos?|control[es]?|benign[ao]?|malign(ant|[ao])"
    r"|(type|tipo|class|classe|clase|category|categoria) \w+"
)
HABITS = {
    "never": "no|n|false|none|nao|nunca|(never|non) ?(smok|drink|us)(er|ed)|never"
    "|(nao|no) (fumante|fumadora?)",
    "former": "(former|ex|past|previous) ?(smoker|drinker|user|fumante|fumadora?|tabagista|etilista)?"
    "|quit|stopped",
    "current": "yes|y|true|sim|si|current|(current )?(smoker|drinker|user)"
    "|fumante|fumadora?|tabagista|etilista",
}
MEANINGS = {
    "sex": {
        "female": "f|fem|female|woman|femin[ia]no|feminina|femenin[oa]|mulher|mujer|hembra|femea",
        "male": "m|masc|male|man|masculino|homem|hombre|varon|macho",
        "other": "other|outro|otro",
    },
    "tobacco": HABITS,
    "alcohol": HABITS,
    "kind": {"histology": "histology|histopathology|h e|slide", "photograph": "(clinical )?photo(graph)?"},
}
LESION = "(?:(?:oral )?(?:leu[ck]oplakia|erythroplakia|hyperkeratosis) )?"
DYSPLASIA = "(?:oral )?(?:epithelial )?dysplasia"
DISPLASIA = "displasia(?: epitelial)?(?: oral)?"
DEGREES = {
    "mild": "leve|ligeira",
    "moderate": "moderad[ao]",
    "severe": "sever[ao]|(?<= )grave|intensa|acentuada",
}
# Each diagnosis, and the names that a scale may have for it, closest first.
DIAGNOSES = {
    f"{LESION}(no|without|negative for) {DYSPLASIA}|non ?dysplastic|(sem|sin|ausencia de) {DISPLASIA}": (
        "no dysplasia",
        "without dysplasia",
        "none",
    ),
    f"{LESION}(with )?{DYSPLASIA}|dysplastic|oed|(co[mn] )?{DISPLASIA}": ("dysplasia", "with dysplasia"),
    **{
        f"{LESION}(with )?{grade}( {DYSPLASIA}| oed)?|({DISPLASIA} )?({degree})": (
            grade,
            f"{grade} dysplasia",
            "dysplasia",
        )
        for grade, degree in DEGREES.items()
    },
    "o?scc|((oral )?squamous cell )?carcinoma": ("oscc", "scc", "carcinoma", "malignant"),
    "normal|healthy": ("normal", "healthy"),
}


def is_missing(cell: str) -> bool:
    # A lone “+” is an answer, and the user's to map.
    return not CODE.search(cell) and bool(MISSING.fullmatch(words(cell))) and "+" not in cell


def is_summary(cell: str) -> bool:
    return not CODE.search(cell) and bool(SUMMARY.fullmatch(words(cell)))


def sex_initials(
    header: str, cells: Collection[str], chosen: Mapping[str, str], marks_women: Callable[[], bool]
) -> dict[str, str | None]:
    """What M, H and V stand for among these cells: M is male, but also mujer and mulher.

    None where the user must say. `chosen` has what they have said, by the folded cell. `marks_women` tells
    whether M stands beside a patient who is known to be female.
    """
    said = {words(cell): chosen.get(folded(cell), meaning("sex", cell)) for cell in cells}
    said = {"h": None} | said if "h m" in words(header) or "m h" in words(header) else said
    # H is hombre or homem, but beside V (varón) it is hembra.
    man = {"h": None} if {"h", "v"} <= said.keys() else {"h": "male"}
    initials: dict[str, str | None] = {"v": "male", **man}
    others = {word: sex or initials.get(word) for word, sex in said.items() if word != "m"}
    men = {word for word, sex in others.items() if sex == "male"} & {"h", "v", "hombre", "homem", "varon"}
    women = {word for word, sex in others.items() if sex == "female"} - {"mujer", "mulher"}
    if men or women:
        return initials | {"m": None if men and women else "female" if men else "male"}
    is_english = (
        not {"sexo", "genero"} & set(words(header).split()) and not {"mujer", "mulher", "h"} & said.keys()
    )
    return initials | {"m": "male" if is_english and not marks_women() else None}


def meaning(field: str, cell: str) -> str | None:
    if field == "oral_site":
        return place_named(cell)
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
