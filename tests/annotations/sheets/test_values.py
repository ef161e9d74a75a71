import pytest

from annotations.sheets.numbers import read_number
from annotations.sheets.values import propose_value
from oralsite.projects.scales import TEMPLATES
from oralsite.refusal import Refusal


@pytest.mark.parametrize(
    ("scale", "cell", "grade"),
    [
        ("dysplasia", "Leukoplakia with dysplasia", "dysplasia"),
        ("dysplasia", "Leukoplakia without dysplasia", "no dysplasia"),
        ("dysplasia", "Mild dysplasia", "dysplasia"),
        ("dysplasia", "OSCC", None),
        ("dysplasia", "Dysplasia?", None),
        ("who", "OSCC", "carcinoma"),
        ("who", "NONE", "none"),
        ("who", "Displasia epitelial grave", "severe"),
        ("who", "leve", "mild"),
        ("who", "Sin displasia", "none"),
        ("who", "Not informed", ""),
        ("who", "Leukoplakia with dysplasia", None),
        ("who", "mild to moderate", None),
        ("who", "no severe dysplasia", None),
    ],
)
def test_a_diagnosis_is_proposed_only_where_it_is_plain(scale, cell, grade):
    assert propose_value("diagnosis", cell, TEMPLATES[scale].grades) == grade


@pytest.mark.parametrize(
    ("field", "cell", "value"),
    [
        ("size_cm", "2,5", 25),
        ("size_cm", "4 mm", 4),
        ("magnification", "400x", 400),
        ("microns_per_pixel", "0,252 µm", 0.252),
    ],
)
def test_numbers_are_read_with_their_unit(field, cell, value):
    assert read_number(field, "column", cell) == value


@pytest.mark.parametrize(
    ("field", "cell", "cause"),
    [
        ("magnification", "1,000", "could be 1 or 1000"),
        ("age", "1954", "outside"),
        ("size_mm", "2 x 3", "single"),
        ("age", "-4", "single"),
    ],
)
def test_a_doubtful_number_is_refused(field, cell, cause):
    with pytest.raises(Refusal, match=cause):
        read_number(field, "column", cell)
