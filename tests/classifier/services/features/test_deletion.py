from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.models import Export, Part
from annotations.services.importing.undo import undo_import
from annotations.services.records.erasure import erase_patient
from annotations.services.removing.sites import merge_sites
from classifier.engine.bags import Block
from classifier.engine.slide.blocks import Embedded
from classifier.models import SlideFeatures
from classifier.services.features.deletion import start_deletion
from classifier.services.features.exporting import start_export
from classifier.services.features.stored import Removed, StoredSlide
from oralsite.deleting import delete_project
from oralsite.files.storage import names_under
from oralsite.files.verifying import find_faults
from oralsite.jobs.services import enqueue
from oralsite.progress import no_progress
from oralsite.refusal import Refusal
from tests.classifier.slides import add_slide, add_slides
from tests.classifier.stored_features import store_features
from tests.factories import run_jobs


def files_of(slide):
    """In the ledger or on disk."""
    return names_under(slide.folder) | {
        one.name for one in Path(default_storage.path(slide.folder)).glob("*")
    }


def erase(slide):
    patient = slide.image.case.patient
    erase_patient(patient=patient, typed=patient.pseudonym, actor=None)


def undo(slide):
    assert (
        undo_import(source=slide.image.added_by, actor=None, progress=no_progress)["removed"]["images"] == 1
    )


@pytest.mark.parametrize("remove", [erase, undo])
def test_features_go_with_their_image_even_while_a_worker_writes(project, remove):
    kept, gone = map(store_features, add_slides(project, 2))
    worker, before = StoredSlide(gone), files_of(kept)
    remove(gone)
    assert not files_of(gone)
    block = Block(np.array([[5, 5]]), np.ones((1, 3), np.float16))
    with pytest.raises(Removed):
        worker.write(Embedded((1, 1), block, np.empty((0, 2), int)))
    assert not files_of(gone)
    assert list(SlideFeatures.objects.all()) == [kept]
    assert files_of(kept) == before != set()


def merge_away(slide):
    site, lead = slide.image.case.patient.site, slide.image.project.exports.get().job.created_by
    merge_sites(site=site, into=site.project.sites.create(name="East"), same={}, typed=site.name, actor=lead)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("remove", [erase, undo, merge_away])
def test_an_export_of_features_goes_with_a_slide_or_its_site(project, lead, remove):
    slide = store_features(add_slide(project, "P1", True))
    site = slide.image.case.patient.site
    export = start_export(feature_set=slide.feature_set, layout=Part.CLAM, site=site, actor=lead)
    run_jobs()
    assert default_storage.exists(export.stored_as)
    remove(slide)
    assert not Export.objects.exists()
    assert not default_storage.exists(export.stored_as)


def test_a_patient_with_the_same_picture_keeps_their_features(project):
    first, second = (store_features(add_slide(project, patient, True)) for patient in ("P1", "P2"))
    assert first.image.sha256 == second.image.sha256
    erase(first)
    assert not files_of(first)
    assert StoredSlide(second).check((0, 0))


def test_features_go_with_their_project(project, lead):
    slide = store_features(add_slide(project, "P1", True))
    delete_project(project=project, typed=project.name, actor=lead)
    assert not files_of(slide)


def test_a_lead_deletes_one_set_and_that_is_logged(project, lead, as_user):
    image = add_slide(project, "P1", True)
    gone, kept = store_features(image), store_features(image, size=16)
    for _twice in range(2):
        page = as_user(lead).post(reverse("feature-set-delete", args=[gone.feature_set_id]), follow=True)
    assert "Deleting slide features" in page.text
    run_jobs()
    assert not files_of(gone)
    assert files_of(kept)
    assert list(SlideFeatures.objects.all()) == [kept]
    assert project.audit_entries.get(action="features.deleted").actor == lead


def test_features_are_not_deleted_under_a_running_model(project, lead):
    slide = store_features(add_slide(project, "P1", True))
    enqueue("run", project=project, actor=lead)
    with pytest.raises(Refusal, match="being trained or run"):
        start_deletion(feature_set=slide.feature_set, actor=lead)


def test_verify_passes_over_features(project):
    slide = store_features(add_slide(project, "P1", True))
    Path(default_storage.path(min(names_under(slide.folder)))).unlink()
    assert not list(find_faults(no_progress))
