import numpy as np
import pytest

from annotations.services.records.erasure import erase_patient
from classifier.models import Run
from classifier.services.datasets.locks import lock_patients
from tests.classifier.cohort import add_cohort, tissue, train
from tests.classifier.services.inference.running import findings
from tests.factories import add_image, add_region

pytestmark = pytest.mark.usefixtures("small_resnet")


@pytest.fixture
def model(project):
    add_cohort(project)
    return train(project)


def test_another_kind_another_scale_and_a_known_patient_are_warned_of(project, model):
    model.domain["microns_per_pixel"] = [0.5, 0.5]
    model.save()
    new = add_image(project, patient="P1", pixels=tissue(1, 30))
    project.images.filter(pk=new.pk).update(kind="photograph", microns_per_pixel=2)
    assert findings(model)[0].cautions == ["kind", "scale", "seen"]


def test_a_model_of_regions_warns_on_whole_images_and_not_on_regions(project):
    add_cohort(project)
    for image in project.images.all():
        add_region(image, (0, 0, 32, 32))
    model = train(project, samples="regions")
    assert {tuple(one.cautions) for one in findings(model, "all")} == {("undrawn", "seen")}
    assert {tuple(one.cautions) for one in findings(model, "regions")} == {("seen",)}


def test_only_tiles_with_tissue_are_scored(project, model):
    pixels = np.full((128, 128, 3), 245, np.uint8)
    pixels[32:64, 64:96] = tissue(1, 40)
    add_image(project, patient="N1", pixels=pixels)
    assert [(one.samples, one.call) for one in findings(model)] == [(1, "severe")]


def test_locked_patients_are_not_scored_and_erased_ones_leave_no_finding(project, lead, model):
    locked, erased, *_ = project.patients.order_by("pk")
    lock_patients(project=project, patients=[locked], actor=lead)
    assert len(findings(model, "all")) == 3
    erase_patient(patient=erased, typed=erased.pseudonym, actor=lead)
    assert Run.objects.get().findings.count() == 2
