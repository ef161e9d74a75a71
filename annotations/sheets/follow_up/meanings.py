"""What a word says happened, or was done. A word that could mean two things gets no proposal."""

import re
from collections.abc import Collection

from annotations.sheets.follow_up.course import EVENTS, TREATMENTS
from annotations.sheets.follow_up.headers import CANCER, EVENT, FOLLOW_UP, legend_of, subject_of
from annotations.sheets.numbers import spelling
from annotations.sheets.text import words
from annotations.sheets.values import ERROR, is_missing

YES, NO, NOTHING, UNKNOWN = "yes", "no", "none", "unknown"
OUTCOMES = (
    *(NOTHING, *EVENTS),
    *("transformation+recurrence", "transformation+death", "recurrence+death", "+".join(EVENTS)),
)
ANSWERS = {
    "outcome": (*OUTCOMES, UNKNOWN),
    **dict.fromkeys(EVENTS, (YES, NO, UNKNOWN)),
    "treatment": (*TREATMENTS, UNKNOWN),
}
SAYS_YES = re.compile(r"yes|y|true|sim|s|si|x|checked|present|presente|verdadeiro|verdadero")
SAYS_NO = re.compile(r"no|n|false|nao|none|unchecked|absent|ausente|falso|never|nenhuma?|ningun[ao]")
HAPPENED = {
    "transformation": r"(malignant )?transform(ation|ed|acao|ou|acion|ad[ao])( malign[ao])?|mt"
    rf"|maligniza(cao|cion|tion|ou)|((developed|(progress\w+|transform\w+) (to|into|para|em|a)) )?"
    rf"(oral )?{CANCER}"
    r"|(oral )?squamous cell carcinoma|carcinoma (espinocelular|epidermoide|de celulas escamosas)",
    "recurrence": r"(local )?(recurr(ence|ed|ent|encia)|relapsed?|recidiv(a|ou)|recorrencia)( local)?",
    # “Died of cancer” may or may not be this lesion's, so it is asked.
    "death": r"(death|dead|died|deceased|obito|mort[eoa]|morreu|falec\w+|muert[eoa]|fallec\w+|exitus)"
    r"( (of |from |por |de )?(an)?(other|unrelated|outras?|otras?) (causes?|causas?))?",
}
ALIVE = r"alive|living|viv[oa]"
UNEVENTFUL = re.compile(
    rf"({ALIVE})( (without|sem|sin) (disease|doenca|enfermedad))?|well|bem|nothing( yet)?|nada|ned"
    r"|stable|estavel|estable|unchanged|inalterad[ao]|persist\w+|censor(ed|ado)|censurad[ao]"
    r"|(disease|event|cancer) free|livre de doenca|libre de enfermedad|resolved|regress\w+|healed|remiss\w+"
    rf"|(lost|loss|perda|perdid[ao])( (to|de|do|del|no))?( {FOLLOW_UP})?"
    rf"|ltfu|discharged|alta|(in|em|en) {FOLLOW_UP}"
    rf"|(no|not|non|without|sem|sin|nao( houve)?) ({HAPPENED['transformation']}|{HAPPENED['recurrence']}"
    r"|events?|eventos?|changes?|progression|alterac\w+|cambios?|evidence of disease|evidencia de doenca)"
)
CLAUSES = re.compile(r"[,;+/&]|\b(?:and then|and|then|e|y)\b", re.IGNORECASE)
TREATED = {
    "observation": rf"observ\w+|surveillance|watch\w*( and wait| waiting)?|wait and (see|watch)"
    r"|monitor\w+"
    rf"|none|no|nao|(no|sem|sin) (treatment|trata\w+)|untreated|nenhum|ninguno"
    rf"|vigilancia|{FOLLOW_UP}( only)?",
    "laser": r"(co2 |diode )?laser( (de )?(co2|excision|ablation|surgery|vapori[sz]ation))?"
    r"|(excisao|cirurgia|cirugia|ablacao) (a|com|con) laser",
    "excision": r"((surgical|scalpel|wide|local|complete|cold knife) )*(excision|excised|resection|removal)"
    r"|surgery|surgical|scalpel|excisional biopsy|biopsia excisional|cirurgi(a|co)|cirugia|quirurgico"
    r"|(excisao|exerese|exeresis|escision|resseccao|reseccion|remocao)( cirurgica| quirurgica)?",
    "other": r"other( treatment)?|outros?|otros?|cr[yi]o\w+|photodynamic( therapy)?|pdt|terapia fotodinamica"
    r"|(topical )?(retinoid\w*|steroids?|cortico\w+)|medical|medication|medicamentoso",
}


def propose(role: str, header: str, word: str, others: Collection[str]) -> str | None:
    """One of the role's ANSWERS, or None if the user must say. `others` are all the column's spellings."""
    word = legend_of(header).get(word, word)
    if ERROR.fullmatch(word) or (word and is_missing(word) and word not in ("-", "–")):
        return UNKNOWN
    if re.search(r"[?<>]", word):
        return None
    if role == "treatment":
        treated = (name for name, pattern in TREATED.items() if re.fullmatch(pattern, words(word)))
        return UNKNOWN if is_missing(word) else next(treated, None)
    nothing = NOTHING if role == "outcome" else NO
    if is_missing(word):
        # Where only events are marked, a blank is the absence of one.
        said = (propose(role, header, other, others) for other in others if not is_missing(other))
        return UNKNOWN if {nothing, None}.intersection(said) else nothing
    answer = yes_or_no(word, others)
    if role == "outcome":
        is_event = subject_of(header) == EVENT or not word.isdecimal()
        if answer == YES:
            return EVENTS[0] if subject_of(header) == EVENT else None
        return NOTHING if answer == NO and is_event else happened(word)
    if answer or (found := happened(word)) is None:
        return answer
    return YES if role in found.split("+") else NO if found == NOTHING else None


def yes_or_no(word: str, others: Collection[str] = ()) -> str | None:
    """Among 1 and 2, nobody knows which is yes."""
    if word in ("0", "1") and {one for one in others if one.isdecimal()} <= {"0", "1"}:
        return YES if word == "1" else NO
    text = words(word)
    return YES if SAYS_YES.fullmatch(text) or word == "+" else NO if SAYS_NO.fullmatch(text) else None


def denies(event: str, cell: str) -> bool:
    """The living may have had a cancer, so “alive” denies only the death."""
    text = "" if "?" in cell else words(cell)
    return bool(SAYS_NO.fullmatch(text) or (event == "death" and re.fullmatch(ALIVE, text)))


def happened(cell: str) -> str | None:
    """One of OUTCOMES, if every clause is understood."""
    events = set()
    for clause in filter(None, map(words, CLAUSES.split(cell))):
        found = {event for event, pattern in HAPPENED.items() if re.fullmatch(pattern, clause)}
        if not (found or UNEVENTFUL.fullmatch(clause)):
            return None
        events |= found
    return "+".join(event for event in EVENTS if event in events) or (NOTHING if words(cell) else None)


def is_vital_status(cells: Collection[str]) -> bool:
    """Only “alive” and “dead”, which say nothing of the lesion."""
    said = {words(spelling(cell)) for cell in cells if not is_missing(cell)}
    return bool(said) and all(re.fullmatch(f"{ALIVE}|{HAPPENED['death']}", word) for word in said)
