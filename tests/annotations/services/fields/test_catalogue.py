from collections import Counter
from datetime import date

import pytest

from annotations.models import FieldKind
from annotations.services.fields.catalogue import (
    facts_of,
    gives_answer_away,
    gives_outcome_away,
    proposed_facts,
)
from annotations.services.fields.proposing import propose
from annotations.services.records.facts import Fact


@pytest.mark.parametrize(
    ("header", "cells", "kind", "values"),
    [
        ("ki67", ["12,5", "12%", " 7 % ", "high", "n/a"], "number", [12.5, 12, 7, None, None]),
        ("depth (mm)", ["2", "3 mm", "−1.5", "4", "1 cm", "<5"], "number", [2, 3, -1.5, 4, None, None]),
        ("nuclei", ["1,250", "30", "1,250.5", "1.250,5"], "number", [1.25, 30, 1250.5, 1250.5]),
        ("nuclei", ["1,250", "30", "40", "1,250.5"], "number", [None, 30, 40, 1250.5]),
        ("nuclei", ["1.250", "30,5", "40", "1.25"], "number", [None, 30.5, 40, 1.25]),
        ("area", ["2 µm2", "3 μm2", "4 µm2"], "number", [2, 3, 4]),
        ("lesions", ["0", "1", "1", "1", "2"], "number", [0, 1, 1, 1, 2]),
        ("betel", ["Sim", "NÃO", "1", "0", "yes?"], "yes_no", [True, False, True, False, None]),
        ("p53", ["+", "-", "+", "-", "++", "++"], "choice", ["+", "-", "+", "-", "++", "++"]),
        ("use", ["yes", "no", "former"] * 2, "choice", ["yes", "no", "former"] * 2),
        ("type", ["Flat", "flat", "Flat", "Warty", "unknown"], "choice", [*["Flat"] * 3, "Warty", None]),
        ("seen", ["25/03/2021", "3/4/21"], "date", [date(2021, 3, 25), date(2021, 4, 3)]),
        ("seen", ["03/04/2021", "2021-04-03"], "date", [None, date(2021, 4, 3)]),
        ("block", ["007", "012", "123"], "text", ["007", "012", "123"]),
    ],
)
def test_a_columns_type_is_proposed_from_its_cells(header, cells, kind, values):
    fact = propose(header, Counter(cells))
    assert (fact.kind, [fact.read(cell) for cell in cells]) == (kind, values)


def test_a_band_starts_at_its_number():
    fact = Fact("ki67", "Ki-67", FieldKind.NUMBER, bands=(10, 25.5))
    names = [dict(fact.groups)[fact.group_of(value)] for value in (9.9, 10, 25.5)]
    assert names == ["Under 10", "10 to under 25.5", "25.5 or more"]


def test_one_catalogue_reads_built_in_defined_and_proposed_facts(
    project, imported, define, django_assert_num_queries
):
    define("betel", of_patient=True)
    define("type", retired=True)
    project.patients.update(age=61)
    case = project.cases.select_related("patient").get(code="C1")
    facts = [*facts_of(project), *proposed_facts(project)]
    with django_assert_num_queries(0):
        known = {fact.name: value for fact in facts if (value := fact.value_of(case)) is not None}
    assert known == {"age": 61, "betel": True, "ki67": 12.5}


OUTCOMES = """malignant transformation; MT; time to event; óbito; Transformação maligna; tempo de seguimento
FollowUpMonths; recidiva; OS; status; time (months); fallecido; final diagnosis; last contact
developed cancer; death from prior cancer"""
DIAGNOSES = "WHO grade; Grau de displasia; diagnóstico histopatológico; biopsy result; label; ref. dx"
HARMLESS = """alcohol; family history of cancer; ki67; age at diagnosis; marital status; time of smoking; p53
histórico familiar de câncer; grau de escolaridade; pack-years; HPV status
previous cancer; limpa os dentes"""


def test_a_name_tells_an_outcome_from_a_diagnosis_and_from_neither():
    for names, expected in ((OUTCOMES, (True, True)), (DIAGNOSES, (True, False)), (HARMLESS, (False, False))):
        facts = [Fact(name, "Renamed", FieldKind.TEXT) for name in names.replace("\n", "; ").split("; ")]
        assert [
            one.name for one in facts if (gives_answer_away(one), gives_outcome_away(one)) != expected
        ] == []
