import pytest
from django.core.files.storage import default_storage

from annotations.models import Case, Image, Patient
from tests.annotations.services.importing.importing import by_hand, command, filed, import_images, records
from tests.factories import add_region
from tests.raters.studies import add_study

FIRST = "file,patient,case,site,diagnosis,age\na.jpg,P1,C1,North,healthy,50\nb.jpg,P2,C2,North,severe,60\n"
PICTURES = {"a.jpg": 1, "b.jpg": 2}


@pytest.fixture
def run(project):
    return lambda *arguments: import_images(project, *arguments)["import"]


@pytest.fixture
def undo(project):
    return lambda number, *flags: command("undo_import", project.name, number, *flags)


def test_a_first_import_leaves_nothing(run, undo, project):
    number = run(FIRST, PICTURES)
    stored = Image.objects.first().pyramid
    assert undo(number, "--dry-run")["removed"] == {"patients": 2, "cases": 2, "images": 2}
    assert default_storage.exists(stored)
    undo(number)
    assert (records(), project.sites.count(), default_storage.exists(stored)) == ({}, 0, False)
    assert undo(number)["removed"] == {"patients": 0, "cases": 0, "images": 0}


def test_imports_are_undone_last_first_and_references_keep_their_versions(run, undo):
    first = run(FIRST, PICTURES)
    before = records()
    second = run(FIRST.replace("healthy", "severe").replace("P2", "P3"))
    assert {one["record"] for one in undo(first, "--dry-run")["staying"]} >= {"North / P1 / C1", "North / P3"}
    undo(second)
    assert records() == before
    versions = Case.objects.get(code="C1").reference_revisions.order_by("version")
    assert [one.reference for one in versions] == ["healthy", "severe", "healthy"]
    undo(first)
    assert records() == {}


def test_an_overwritten_correction_comes_back_and_is_held_again(run, undo, project, lead):
    run(FIRST, PICTURES)
    by_hand(Case.objects.get(code="C1"), lead, reference="severe", reference_source="Review")
    before = records()
    undo(run(FIRST, None, "--accept"))
    assert records() == before
    assert import_images(project, FIRST)["held"]


def test_a_later_edit_stays(run, undo, lead):
    run(FIRST, PICTURES)
    second = run(FIRST.replace("50", "51").replace("60", "61"))
    by_hand(Patient.objects.get(pseudonym="P1"), lead, age=52)
    [stays] = undo(second)["staying"]
    assert (stays["record"], stays["field"]) == ("North / P1", "age")
    assert dict(Patient.objects.values_list("pseudonym", "age")) == {"P1": 52, "P2": 60}


def test_an_image_that_was_drawn_on_stays_with_its_case(run, undo, lead):
    number = run(FIRST, PICTURES)
    add_region(Image.objects.get(name="a.jpg"), author=lead)
    assert len(undo(number)["staying"]) == 3
    assert filed() == [("North", "P1", "C1", "healthy", "a.jpg")]


def test_what_a_study_rests_on_stays_where_it_is(run, undo, project, rater):
    first = run(FIRST, PICTURES)
    second = run("file,patient\nb.jpg,P1\n")
    add_study(project, rater)
    before = filed()
    for number in (second, first):
        assert "rests on it" in undo(number)["staying"][0]["reason"]
    assert filed() == before


def test_records_that_were_emptied_are_made_again(run, undo):
    first = run(None, PICTURES)
    before = filed()
    undo(run("file,patient,case,site\na.jpg,P1,C1,North\nb.jpg,P1,C1,North\n"))
    assert filed() == before
    undo(first)
    assert records() == {}


def test_a_new_name_stays_once_a_case_has_come_under_it(run, undo):
    run(FIRST, PICTURES)
    renaming = run("file,patient\na.jpg,P9\n")
    run("patient,case\nP9,C9\n")
    assert len(undo(renaming)["staying"]) == 1
    assert Case.objects.get(code="C9").patient.pseudonym == "P9"


def test_an_image_stays_with_a_case_that_was_corrected_on_it(run, undo, lead):
    number = run(FIRST, PICTURES)
    by_hand(Case.objects.get(code="C1"), lead, reference="severe")
    undo(number)
    assert filed() == [("North", "P1", "C1", "severe", "a.jpg")]
