import pytest

from annotations.models import Case, Patient
from annotations.services.fields.catalogue import facts_of
from annotations.services.fields.defining import change_field, holders_of
from annotations.services.fields.unfit import unfit_values
from annotations.services.records.facts import Fact
from annotations.services.records.merging import merge_patients
from annotations.services.records.validation import InvalidValues
from oralsite.projects.models import Project
from tests.annotations.services.importing.importing import by_hand, command, differences, import_images


def stored(model, name):
    return {str(one): one.extra[name] for one in model.objects.all() if name in one.extra}


def unfit(field):
    return [(one.name, one.text) for one in unfit_values(Fact.of(field), holders_of(field))]


def change(field, **values):
    change_field(field=field, values=values, actor=None)


def test_no_change_of_a_field_rewrites_a_value(imported, define):
    before, field = stored(Case, "ki67"), define("KI67")
    assert (field.name, field.kind, field.unit, unfit(field)) == ("ki67", "number", "%", [("C3", "high")])
    change(field, label="Proliferation", unit="mm")
    assert unfit(field) == [("C2", "40%"), ("C3", "high")]
    change(field, kind="choice")
    assert unfit(field) == []
    change(field, retired=True)
    assert stored(Case, "ki67") == before


def test_a_renamed_choice_keeps_its_cases_and_a_removed_one_lists_them(defined):
    field = defined["type"]
    change(field, choices=[("Flat", "Homogeneous"), ("", "Warty")])
    fact = Fact.of(field)
    assert [fact.shown(fact.read(text)) for text in ("flat", "homogeneous", "WARTY")] == [
        *("Homogeneous", "Homogeneous", "Warty")
    ]
    assert unfit(field) == [("C2", "Nodular"), ("C4", "Nodular")]


@pytest.mark.parametrize(
    ("name", "values", "where", "problem"),
    [
        ("biopsy date", {}, "day_first", "“03/04/2020” can be read in two ways"),
        ("ki67", {"of_patient": True}, "of_patient", "P1 (12,5; 40%)"),
        ("Size (mm)", {}, "label", "built-in"),
        ("type", {"choices": [("", "Flat"), ("", "flat ")]}, "choices", "Two choices"),
    ],
)
def test_what_is_unsure_is_asked_and_nothing_is_defined(
    project, imported, define, name, values, where, problem
):
    with pytest.raises(InvalidValues) as refusal:
        define(name, **values)
    assert problem in refusal.value.problems[where]
    assert not project.own_fields.exists()


def test_a_column_moves_to_the_patient_and_back_with_its_history(project, imported, define, lead):
    second = import_images(project, "patient,site,betel\nP1,North,no\n")["import"]
    by_hand(Case.objects.get(code="C3"), lead, **{"extra.betel": "yes"})
    field = define("betel", of_patient=True)
    assert (stored(Patient, "betel"), stored(Case, "betel")) == ({"P1": "no", "P2": "yes", "P3": "n/a"}, {})
    command("undo_import", project.name, second)
    assert Fact.of(field).value_in(Patient.objects.get(pseudonym="P1")) is True
    old_sheet = "patient,site,betel\nP2,North,no\n"
    assert differences(import_images(project, old_sheet)["held"]) == [("extra.betel", "yes", "no")]
    change(field, of_patient=False)
    assert (stored(Patient, "betel"), sorted(stored(Case, "betel"))) == ({}, ["C1", "C2", "C3", "C4"])
    assert differences(import_images(project, old_sheet)["held"]) == [("extra.betel", "yes", "no")]


def test_merged_patients_lose_no_value(defined, define, lead):
    define("pack-years", kind="number", of_patient=True)
    kept, other = (Patient.objects.get(pseudonym=name) for name in ("P1", "P2"))
    by_hand(other, lead, **{"extra.pack-years": "20,5"})
    merge_patients(kept=kept, other=other, actor=lead)
    assert Patient.objects.get(pk=kept.pk).extra == {"betel": "Sim", "pack-years": "20.5"}
    assert stored(Case, "betel before merging") == {"C3": "Não"}


def test_an_archive_carries_the_fields_and_their_values(project, defined, tmp_path):
    command("export", project.name, tmp_path / "whole.zip", "--format=archive")
    command("import_archive", tmp_path / "whole.zip", "--name", "Copy")
    copy = Project.objects.get(name="Copy")
    assert facts_of(copy) == facts_of(project)
    assert copy.patients.get(pseudonym="P2").extra == {"betel": "Não"}
