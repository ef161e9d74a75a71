"""Whether a column's name says that it holds the answer: a diagnosis, a grade or an outcome."""

import re

from annotations.sheets.text import words

# What was known before the biopsy, or is known of someone else.
BACKGROUND = re.compile(
    r"\b(family|familial|familiar(es)?|relatives?|hereditary)\b"
    r"|\b(history|historia|historico|antecedentes?|previous|prior|previ[oa]s?|anterior|past)\b"
    r"(?=.*\b(cancer|carcinoma|tumou?r|malignancy|neoplasia)\b)"
    r"|\b(cancer|carcinoma|tumou?r|malignancy|neoplasia) (history|previ[oa]|anterior)\b"
)
# “Age at diagnosis” says when, and “degree of schooling” grades something else.
HARMLESS = re.compile(
    r"\b(at|before|ao|no|al|antes d\w+) (the |first )?(diagnos\w+|dx|biops\w+)\b"
    r"|\b(grade|grau|grado|stage) (of|de) (education|school\w*|escolaridade?|instruc\w+)\b"
    r"|\b(social|socioeconomic) (class|status)\b|\bclasse? social\b"
)
OUTCOME = (
    r"outcomes?|desfechos?|desenlaces?|endpoints?|events?|eventos?|censor\w*|censur\w*|prognos\w+|pronostico"
    r"|transform\w*|malign\w*|benign\w*|progress\w*|progres\w+|progred\w+|evoluiu|evoluciono"
    r"|(virou|became|developed|turned( into)?) (ca|malignant)|canceriz\w+|morreu|murio"
    r"|recur\w*|recorr\w+|recidiv\w*|relaps\w*|recaida|metasta\w+|remiss\w+|remision"
    r"|death|deaths|dead|died|deceased|alive|mortal\w+|obitos?|mortes?|morto|muertes?|muerto|falec\w+|fallec\w+"
    r"|exitus|defuncion|vivo|surviv\w+|sobrevi\w+|supervi(ve|vi)ncia|vital status|(status|estado) vital"
    r"|follow ?up\w*|followed|seguimi?ento|acompanhamento|proservacao|(disease|cancer) free|livre de doenca"
    r"|libre de enfermedad|last (contact|visit|seen)|ultim[oa] (contac?to|consulta|visita)"
    r"|(time|days|weeks|months|years) (to|until)|(tempo|dias|meses|anos) ate|(tiempo|dias|meses|anos) hasta"
    r"|mt|tm|fu|os|dfs|pfs|rfs|dss|mfs|tte|ttp"
)
DIAGNOSIS = (
    r"diagnos\w+|dx|grades?|grading|grau|grado|gradacao|graduacao|gradacion|d[iy]splas\w+|oed|atypia|atipia"
    r"|histolog\w+|histopat\w+|anatomopat\w+|patholog\w+|patolog\w+|laudo"
    r"|(biopsy|biopsia) (result\w*|report)|(result\w*|informe) (of |d[ae] )?(the |la )?biops\w+"
    r"|cis|tnm|stage|staging|estadiamento|estadio|estagio"
    r"|reference|referencia|ground truth|truth|gold standard|padrao ouro|patron (de )?oro|consensus|consenso"
    r"|(who|oms|binary|binari[oa]) (\d{4}|class\w*|clasific\w+|system|sistema)"
)
# These count only as the whole name: “marital status” and “time of smoking” tell nothing.
OUTCOME_ALONE = (
    r"(final )?status|estado|situacao|time|tempo|tiempo|target|result|resultado"
    r"|(evol|evolucao|evolucion|evolution)( (em |en |at )?\d+ ?(a|anos|m|meses|y|years|months))?"
)
DIAGNOSIS_ALONE = (
    r"label|class|classe|clase|classification|classificacao|clasificacion|risk|risco|riesgo|who|oms"
)
UNIT_OR_YEAR = r"( (in |em |en )?(days|months|years|dias|meses|anos))?( \d+)?"
STATED = re.compile(
    r"\b(d[iy]splas\w+|carcinomas?|cancer\w*|o?scc|cec|cce|oed|malign\w+|benign\w*|transform\w+|metasta\w+"
    r"|recurr(ed|ences?|encias?)|recorrencias?|recidiv(as?|ou|o)|relapsed?|progress(ed|ion)|progrediu"
    r"|died|dead|deaths?|deceased|obito|mort[eoa]|morreu|falec\w+|muert[eoa]|murio|fallec\w+|exitus"
    r"|alive|(disease|cancer) free|livre de doenca|libre de enfermedad|lost to follow ?up)\b"
)
INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def names_an_answer(name: str) -> bool:
    return names_an_outcome(name) or _names(name, DIAGNOSIS, DIAGNOSIS_ALONE)


def names_an_outcome(name: str) -> bool:
    # A later cancer is an outcome as much as a diagnosis.
    return _names(
        name, f"{OUTCOME}|cancer|carcinomas?|o?scc|cec|cce|final diagnosis|diagnostico final", OUTCOME_ALONE
    )


def _names(name: str, anywhere: str, alone: str) -> bool:
    # “os” is an article in Portuguese, and only “OS” is overall survival.
    name = re.sub(r"(?<=\w) os (?=\w)", " ", name).removesuffix(" before merging")
    text = words(INNER_CAPITAL.sub(" ", name))
    if BACKGROUND.search(text) and not re.search(rf"\b({OUTCOME})\b", text.replace("malignancy", "")):
        return False
    is_alone = re.fullmatch(f"({alone}){UNIT_OR_YEAR}", text)
    return bool(is_alone or re.search(rf"\b({anywhere})\d*\b", HARMLESS.sub(" ", text)))


def states_an_answer(name: str, cell: str) -> bool:
    """“Leukoplakia with dysplasia” under any name, but not “carcinoma” under “family history”."""
    return bool(STATED.search(words(cell))) and not BACKGROUND.search(words(name))
