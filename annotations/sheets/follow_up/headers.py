"""What a header of a follow-up sheet speaks of, in English, Portuguese or Spanish."""

import re

from annotations.sheets.columns import field_named as record_field
from annotations.sheets.follow_up.durations import UNITS
from annotations.sheets.text import words

NAMING = ("case", "patient", "site")
ANY_NAME = "id code number no n codigo numero registro prontuario sample amostra biopsy biopsia name"
# Words that say nothing of the subject.
SMALL = re.compile(
    r"of|the|to|in|at|on|until|from|or|d[aeo]s?|del|la|el|em|en|ate|hasta|ao|al|para|o|ou|total|first|oral"
    r"|yes|no|y|n|s|sim|nao|si|dd|mm|yy|yyyy|aa|aaaa|lesion|lesao|patient|paciente|known|length"
)
DATE = re.compile(r"date|data|fecha|dt")
TIME = re.compile(r"time|tempo|tiempo|duration|duracao|duracion|period|periodo|interval|intervalo")
FOLLOW_UP = r"(follow ?up|followed( up)?|f ?u|seguimento|seguimiento|acompanhamento|proservacao)"
LAST = r"(last|latest|final|end|ultim[ao]|fim|fin|termino)"
VISIT = (
    r"(contact|visit|seen( alive)?|review|appointment|consultation|exam\w*|alive|contat?o|contacto|consulta"
    r"|visita|retorno|avaliacao|revisao|revision|control|controle|atendimento)"
)
BIOPSY = r"(biopsy|biopsia|diagnosis|diagnostico|dx|entry|inclusion|inclusao|enroll?ment|presentation)"
CANCER = r"(cancer|carcinoma|o?scc|cec|cce|malignancy|malignidade|malignidad)"
# Likeliest first within each.
SUBJECTS = {
    "start": (
        rf"({FOLLOW_UP} )?(start|begin|inicio)( {FOLLOW_UP})?",
        rf"(baseline|index|initial|inicial)( {BIOPSY})?|(primeir[ao] |primer[ao]? )?{BIOPSY}( inicial)?",
        r"(primeir[ao]|primer[ao]?|first|initial) (visit|consulta|visita|seen|contact)",
    ),
    "end": (
        rf"{LAST}( {FOLLOW_UP})?( {VISIT})?|({FOLLOW_UP}|{VISIT}) {LAST}|censor(ing|ed)?|exit",
        rf"{FOLLOW_UP}|observation|observacao",
        r"|survival|sobrevida|supervivencia",
    ),
    "transformation": (
        r"(malignant )?transform(ation|ed|acao|ou|acion)( malign[ao])?|mt|maligniza(cao|cion|tion|ou)",
        rf"((progress\w+|developed|transformation|evolu\w+) )?{CANCER}( (diagnosis|diagnostico))?",
    ),
    "recurrence": (r"(local )?(recurr(ence|ed|encia)|relapsed?|recidiv(a|ou)|recorrencia)( local)?",),
    "death": (r"death|dead|died|deceased|obito|morte|falec\w+|muerte|fallec\w+|defuncion|exitus",),
    "vital": (r"(vital|survival) status|(estado|status|situacao) vital",),
    "outcome": (
        rf"((final|clinical|{FOLLOW_UP}) )?(outcome|desfecho|desenlace|endpoint|what happened)"
        r"( final| clinico)?",
        rf"(event|evento)( type| {FOLLOW_UP}| {LAST} {VISIT}| censor\w*)?",
        rf"((current|final|last|{FOLLOW_UP}) )?(status|estado|situacao|evolucao|evolucion|evolution)"
        rf"( atual| actual| final| {LAST} ({VISIT}|{FOLLOW_UP}))?",
    ),
    "treatment": (r"(type |tipo )?(treatment|management|therapy|tratamento|tratamiento|conduta|tx)( type)?",),
}
# “Duration of the lesion” and “tempo de evolução” are of the time before the first visit.
HISTORY = {"", "evolucao", "evolucion", "evolution"}
OF_LESION = re.compile(r"lesion|lesao|evolu\w+")
BARE_TIME = ("end", 2)
EVENT = ("outcome", 1)
LEGEND = re.compile(r"\b(\d) ?[=:–-] ?([^\d,;/()\[\]]+)")


def subject_of(header: str) -> tuple[str, int] | None:
    """With its rank among the headers of that subject."""
    said = _words(header)
    kept = [one for one in said if not (DATE.fullmatch(one) or TIME.fullmatch(one) or one in UNITS)]
    texts = {
        " ".join(one for one in kept if not SMALL.fullmatch(one) or one == also) for also in ("", "first")
    }
    if texts == {""} and not (says_time(header) or any(len(one) > 2 and one in UNITS for one in said)):
        return None
    if says_time(header) and texts & HISTORY and any(map(OF_LESION.fullmatch, said)):
        return None
    for subject, patterns in SUBJECTS.items():
        for rank, pattern in enumerate(patterns):
            if any(re.fullmatch(pattern, text) for text in texts):
                return subject, rank
    return None


def says_date(header: str) -> bool:
    return any(map(DATE.fullmatch, _words(header)))


def says_time(header: str) -> bool:
    return any(map(TIME.fullmatch, _words(header)))


def legend_of(header: str) -> dict[str, str]:
    """The words for each code in “Outcome (0 = none, 1 = cancer)”."""
    return {code: text.strip() for code, text in LEGEND.findall(header)}


def field_named(header: str) -> str | None:
    """The vocabulary by which the header's row is found."""
    return record_field(header) or (found[0] if (found := subject_of(header)) else None)


def _words(header: str) -> list[str]:
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", LEGEND.sub("", header))).split()
