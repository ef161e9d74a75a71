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
    r"|cancer|carcinomas?|o?scc|cec|cce|cis|tnm|stage|staging|estadiamento|estadio|estagio"
    r"|reference|referencia|ground truth|truth|gold standard|padrao ouro|patron (de )?oro|consensus|consenso"
    r"|(who|oms|binary|binari[oa]) (\d{4}|class\w*|clasific\w+|system|sistema)"
)
ANSWER = re.compile(rf"\b({OUTCOME}|{DIAGNOSIS})\d*\b")
# Only as the whole name: “marital status” and “time of smoking” tell nothing.
ALONE = re.compile(
    r"(status|estado|situacao|time|tempo|tiempo|label|class|classe|clase|classification|classificacao"
    r"|clasificacion|target|result|resultado|risk|risco|riesgo|who|oms|evolucao|evolucion|final status)"
    r"( (in |em |en )?(days|months|years|dias|meses|anos))?( \d+)?"
)
INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def names_an_answer(name: str) -> bool:
    # “dos” and “os” are articles in Portuguese, where only “OS” is overall survival.
    name = re.sub(r"(?<=\w) os (?=\w)", " ", name).removesuffix(" before merging")
    text = words(INNER_CAPITAL.sub(" ", name))
    if BACKGROUND.search(text) and not re.search(rf"\b({OUTCOME})\b", text.replace("malignancy", "")):
        return False
    return bool(ALONE.fullmatch(text) or ANSWER.search(HARMLESS.sub(" ", text)))
