import pytest

from annotations.services.fields.defining import add_field
from tests.annotations.services.importing.importing import import_images

SHEET = """patient,case,site,diagnosis,ki67,betel,type,biopsy date
P1,C1,North,healthy,"12,5",Sim,Flat,03/04/2020
P1,C2,North,severe,40%,sim,Nodular,05/04/2020
P2,C3,North,severe,high,Não,flat,06/07/2021
P3,C4,South,healthy,3,n/a,Nodular,
"""


@pytest.fixture
def imported(project):
    return import_images(project, SHEET)["import"]


@pytest.fixture
def define(project):
    return lambda name, **values: add_field(project=project, values={"name": name, **values}, actor=None)


@pytest.fixture
def defined(imported, define):
    """By name."""
    fields = [
        define("ki67", label="Ki-67", bands=[10]),
        define("betel", of_patient=True),
        define("type"),
        define("biopsy date", day_first=True),
    ]
    return {field.name: field for field in fields}
