import io
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse
from PIL import Image as Pillow

from annotations.services.importing.entry import Entry
from annotations.services.records.duplicates import open_pairs
from classifier.services.datasets.locks import lock_patients
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.annotations.imaging.pictures import posed, scene
from tests.annotations.services.importing.importing import import_entries
from tests.factories import add_image, add_member


def add_look_alike(project, orientation=6, **record):
    pixels = np.asarray(posed(scene(1, 200, 150), orientation))
    return add_image(project, name="copy.jpg", pixels=pixels, **record)


@pytest.fixture
def original(project):
    return add_image(project, patient="A", case="1", diagnosis="healthy", name="a.png", pixels=scene(1))


@pytest.fixture
def pair(project, original):
    add_look_alike(project, patient="B", case="1", diagnosis="healthy")
    return open_pairs(project, None).get()


@pytest.fixture
def choose(as_user, lead):
    def post(pair, choice, user=lead):
        return as_user(user).post(
            reverse("duplicate-resolve", args=[pair.pk]), {"choice": choice}, follow=True
        )

    return post


@pytest.fixture
def import_again(project, original, tmp_path):
    """The very file of `original`, under each entry's name."""
    Pillow.fromarray(scene(1)).save(tmp_path / "a.png")

    def run(*entries, actor=None, site=None):
        files = {entry.file: tmp_path / "a.png" for entry in entries}
        return SimpleNamespace(**import_entries(project, entries, files, actor, site))

    return run


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_smaller_turned_jpeg_is_found_and_another_picture_is_not(orientation, project, original):
    add_image(project, patient="C", pixels=scene(2))
    copy = add_look_alike(project, orientation, patient="B")
    assert [pair.images for pair in open_pairs(project, None)] == [(original, copy)]


@pytest.mark.parametrize(("diagnosis", "pairs"), [("healthy", 0), ("", 0), ("severe", 1)])
def test_within_one_patient_only_a_second_diagnosis_matters(diagnosis, pairs, project, original):
    add_look_alike(project, patient="A", case="2", diagnosis=diagnosis)
    assert open_pairs(project, None).count() == pairs


def test_an_identical_file_of_the_same_patient_is_recognised_under_another_name(import_again):
    renamed = Entry("b.png", "A", "1", row=3)
    assert import_again(renamed).known == 1
    [remark] = import_again(Entry("a.png", "A", "1", row=2), renamed).refused
    assert "identical to a.png" in remark["reason"]


def test_an_identical_file_of_another_patient_is_kept_once_and_must_be_resolved(
    import_again, project, choose
):
    entry = Entry("b.png", "B", "2", "severe", "North", row=2)
    assert [(report.added, report.duplicates) for report in map(import_again, [entry] * 2)] == [
        (1, 1),
        (0, 1),
    ]
    assert "files are identical" in choose(open_pairs(project, None).get(), "dismiss").text


def test_a_confined_curator_learns_nothing_of_a_copy_at_another_site(
    import_again, project, south, lead, choose
):
    curator = add_member(project, "curator", Role.CURATOR, site=south)
    report = import_again(Entry("a.png", "S", "1", row=2), actor=curator, site=south)
    assert (report.added, report.known, report.duplicates, report.refused) == (1, 0, 0, [])
    northern = add_member(project, "northern", Role.CURATOR, site=project.sites.get(name="North"))
    for user in (curator, northern):
        assert not open_pairs(project, user)
        assert choose(open_pairs(project, lead).get(), "merge-1", user).status_code == 404


def test_merging_keeps_both_cases_and_every_fact(pair, project, choose):
    project.patients.filter(pseudonym="A").update(age=50)
    project.patients.filter(pseudonym="B").update(age=51, sex="female")
    choose(pair, "merge-1")
    assert list(project.patients.values_list("pseudonym", "age", "sex")) == [("A", 50, "female")]
    assert project.cases.get(code="1 (2)").extra == {"merged from": "B (North)", "age before merging": "51"}
    assert not open_pairs(project, None)


@pytest.mark.parametrize("locked", ["A", "B", "AB"])
def test_a_locked_patient_stays_locked_through_a_merge(pair, project, choose, locked):
    lock_patients(project=project, patients=project.patients.filter(pseudonym__in=list(locked)), actor=None)
    choose(pair, "merge-1")
    assert list(project.patients.filter(lock__isnull=False).values_list("pseudonym", flat=True)) == ["A"]


def test_only_one_of_a_pair_is_excluded(pair, project, original, choose):
    choose(pair, "exclude-2")
    assert "already been resolved" in choose(pair, "exclude-1").text
    assert list(project.cases.included()) == [original.case]


def test_a_curator_can_dismiss_a_pair_and_reopen_it(pair, project, annotator, choose):
    assert choose(pair, "dismiss", annotator).status_code == 404
    assert "Nothing to resolve" in choose(pair, "dismiss").text
    assert "copy.jpg" in choose(pair, "reopen").text


def test_open_pairs_are_shown_before_training(pair, project, lead, as_user):
    page = as_user(lead).get(reverse("experiment-new", args=[project.pk]))
    assert reverse("duplicates", args=[project.pk]) in page.text
    errors = io.StringIO()
    with pytest.raises(Refusal):  # two healthy cases are too few to train on
        call_command("train", project.name, "--samples", "images", stderr=errors)
    assert "Duplicates page: 1." in errors.getvalue()
