"""Tissue is found once for each image, and again only when it could come out otherwise."""

import json
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from annotations.models import Import, Tissue
from annotations.services.importing.undo import undo_import
from annotations.services.records.erasure import erase_patient
from annotations.services.tissue import masks
from annotations.services.tissue.pending import queue_tissue, tissue_job
from annotations.storage import forget_local_copy, local_copy
from oralsite.backup.writing import write_backup
from oralsite.progress import no_progress
from oralsite.refusal import Refusal
from oralsite.steps import steps_for
from tests.annotations.services.archiving.test_archive import restore, saved, setting
from tests.annotations.services.exporting.exporting import empty_project
from tests.annotations.services.importing.importing import by_hand, import_images
from tests.factories import add_image, noise, run_jobs

HALF = pytest.approx(128 * 128, rel=0.1)


@pytest.fixture
def looks(monkeypatch):
    """The scale at which the rule was used, each time."""
    scales, find = [], masks.find_tissue
    monkeypatch.setattr(masks, "find_tissue", lambda one, scale: scales.append(scale) or find(one, scale))
    return scales


@pytest.fixture
def image(project, looks):
    pixels = noise(256, 128)
    pixels[:, 128:] = 240
    return add_image(project, pixels=pixels)


def upgrade():
    for step in steps_for("upgrade"):
        step()


def test_an_import_finds_it_and_nothing_looks_again(project, image, looks):
    upgrade()
    assert queue_tissue(project, None) is None
    assert masks.tissue_of(image).area == image.tissue.area == HALF
    assert looks == [None]


def test_an_upgrade_finds_what_is_missing_or_of_an_older_rule_in_one_job(project, image, looks):
    Tissue.objects.update(version=0)
    Tissue.objects.filter(image=add_image(project)).delete()
    looks.clear()
    upgrade()
    upgrade()
    assert (project.jobs.count(), looks) == (1, [])
    run_jobs()
    assert (project.jobs.get().result, Tissue.objects.current().count()) == ({"images": 2}, 2)


def test_a_new_scale_is_followed_by_a_job_and_another_edit_is_not(project, image, lead, looks):
    by_hand(image, lead, magnification=40)
    assert not tissue_job(project)
    by_hand(image, lead, microns_per_pixel=2.0)
    assert (Tissue.objects.current().count(), looks) == (0, [None])
    run_jobs()
    assert (Tissue.objects.current().get().area, looks) == (HALF, [None, 2])


def test_a_sheet_s_scale_is_followed_within_its_import_and_undone_with_it(project, image, looks):
    import_images(project, f"file,patient,microns_per_pixel\n{image.name},P1,2\n")
    assert (looks, tissue_job(project)) == ([None, 2], None)
    undo_import(source=Import.objects.latest("pk"), actor=None, progress=no_progress)
    run_jobs()
    assert looks == [None, 2, None]


def test_all_of_a_photograph_counts_until_it_is_called_histology(project, image, lead):
    by_hand(image, lead, kind="photograph")
    Tissue.objects.all().delete()
    image.refresh_from_db()
    assert (masks.tissue_of(image).area, queue_tissue(project, None)) == (256 * 128, None)
    by_hand(image, lead, kind="histology")
    run_jobs()
    assert Tissue.objects.get().area == HALF


def test_a_missing_file_stops_no_other_and_is_tried_again_only_when_asked(project, image, tmp_path):
    other, stored = add_image(project), local_copy(image)
    away = stored.rename(tmp_path / "away.tif")
    forget_local_copy(image)
    Tissue.objects.all().delete()
    upgrade()
    run_jobs()
    assert dict(Tissue.objects.values_list("image", "unreadable")) == {image.pk: True, other.pk: False}
    upgrade()
    assert not tissue_job(project)
    away.rename(stored)
    queue_tissue(project, None)
    run_jobs()
    assert Tissue.objects.get(image=image, unreadable=False).area == HALF


def test_it_goes_with_an_erased_patient_or_an_undone_import_and_its_job_hinders_neither(project, image):
    add_image(project, patient="P2")
    Tissue.objects.update(version=0)
    queue_tissue(project, None)
    erase_patient(patient=image.case.patient, typed="P1", actor=None)
    assert Tissue.objects.get().image.case.patient.pseudonym == "P2"
    undo_import(source=Import.objects.latest("pk"), actor=None, progress=no_progress)
    run_jobs()
    assert (Tissue.objects.count(), project.jobs.get().result) == (0, {"images": 0})


def test_an_archive_brings_it_along_unless_it_is_damaged(project, image, lead, looks, tmp_path):
    copy = empty_project(lead)
    with pytest.raises(Refusal, match="damaged"):
        restore(saved(project, tmp_path, setting("annotations.tissue", mask="AAAA")), copy)
    restore(saved(project, tmp_path), copy)
    assert masks.tissue_of(copy.images.get()).to_bytes() == bytes(image.tissue.mask)
    assert (looks, tissue_job(copy)) == ([None], None)


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_it_and_verify_finds_nothing_amiss(image, tmp_path):
    with ZipFile(write_backup(tmp_path / "backup.zip", no_progress)[0]) as backup:
        assert json.loads(backup.read("tables/annotations.tissue.jsonl"))["area"] == HALF
    call_command("verify")
