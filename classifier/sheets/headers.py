"""What the headers of a sheet of predictions say, in English, Portuguese and Spanish."""

import re

from annotations.sheets.columns import SPELLINGS as RECORD_SPELLINGS
from annotations.sheets.text import letters, words

# Headers without their spaces and punctuation, likeliest first.
SPELLINGS = {
    "region": "region regionid roi roiid annotationid regiao",
    "file": f"{RECORD_SPELLINGS['file']} imageid imagepath img imgname imgpath fname slidepath slidename "
    "nomedoarquivo archivo imagen foto",
    "case": f"{RECORD_SPELLINGS['case']} casename",
    "patient": RECORD_SPELLINGS["patient"],
    "site": RECORD_SPELLINGS["site"],
    "threshold": "threshold cutoff limiar umbral pontodecorte",
}
FIELDS = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings.split()}
# These name a case as often as a file.
ANY_NAME = "slideid wsi wsiid sample sampleid id name code biopsy lamina amostra muestra biopsia codigo nome"

# The rest are matched with the whole of a header's words.
MODEL = "(model|modelo|ai|ia|y|pred|predicted|prediction|output|mean|final|prevista?|predita|de|da|do|of|the)"
PROBABILITY = "(p|pr|prob|probs|proba|probability|probabilities|probabilidade|probabilidad)"
NUMBER = f"({PROBABILITY}|scores?|escore|pontuacao|puntuacion|puntaje|risk score|logits?|log odds)"
PERCENT = "(percent|percentage|pct|porcentagem|porcentaje)"
SCORE = re.compile(f"({MODEL} )*({NUMBER}|risk|risco|decision function)( {MODEL})*( {PERCENT})?")
SCORE_OF = (
    re.compile(f"({MODEL} )*{NUMBER}( (of|for|de|class|classe|grade))* (?P<of>.+?)( {PERCENT})?"),
    re.compile(f"((class|classe|grade) )?(?P<of>.+?)( {MODEL})* {NUMBER}( {PERCENT})?"),
)
NO_PROBABILITY = re.compile(r"\b(logits?|log odds|decision function)\b")
GRADE = "(grade|grau|grado|class|classe|clase|label|rotulo|diagnosis|diagnostico|dx|classificacao|category)"
PREDICTED = "(pred|preds|predicted|predictions?|previsao|predicao|prediccion|(previst|predit|predich)[ao])"
BY_MODEL = f"({PREDICTED}|model|modelo|ai|ia)"
CALL = re.compile(
    f"((y|model|ai) )?{PREDICTED}( d[aeo] (modelo|ia))?|{BY_MODEL} {GRADE}|{GRADE}( d[aeo])? {BY_MODEL}|"
    "y ?hat|call|called positive"
)
# The model's grade, unless it turns out to be the reference. A “label” or “diagnosis” seldom is.
BARE_GRADE = re.compile("grade|grau|grado")


def header_words(header: str) -> str:
    """“probMild” is two words, and so is “p1”."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", header))


def score_of(header: str) -> str:
    """What a header such as “P(mild)” gives the probability of, or else an empty text."""
    text = header_words(header)
    found = (
        None if SCORE.fullmatch(text) else next(filter(None, (one.fullmatch(text) for one in SCORE_OF)), None)
    )
    return found["of"] if found else ""


def says_percent(header: str) -> bool:
    return "%" in header or bool(re.search(rf"\b{PERCENT}$", header_words(header)))


def says_probability(header: str) -> bool:
    return bool(re.search(rf"\b{PROBABILITY}\b", header_words(header)))


def field_named(header: str) -> str | None:
    """For finding the header among a sheet's first rows."""
    text = header_words(header)
    if SCORE.fullmatch(text) or score_of(header):
        return "score"
    if CALL.fullmatch(text) or BARE_GRADE.fullmatch(text):
        return "grade"
    return "case" if letters(header) in ANY_NAME.split() else FIELDS.get(letters(header))
