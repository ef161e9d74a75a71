import numpy as np
import pytest
from django.urls import reverse

from annotations.services.records.erasure import erase_patient
from classifier.models import Run
from classifier.services.datasets.locks import lock_patients
from classifier.services.inference.runs import start_run
from classifier.services.predictors.operating_points import adopt_point, return_to_planned
from classifier.upgrade import upgrade_runs
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.classifier.cohort import add_cohort, graded_project, tissue, train
from tests.classifier.services.inference.running import findings
from tests.factories import add_image, add_region, run_jobs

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


def test_a_run_on_files_chosen_by_name_does_not_claim_every_image(project, lead, model, as_user):
    project.images.filter(pk=project.images.first().pk).update(name="chosen.png")
    run = start_run(predictor=model, scope="all", named="chosen", actor=lead)
    page = as_user(lead).get(reverse("run", args=[run.pk])).text
    assert "Run on images (n = 1)" in page
    assert "Every image" not in page


def test_a_run_calls_at_the_point_in_force_when_it_was_started_and_keeps_it(project, lead, model):
    add_image(project, patient="N1", pixels=tissue(0, 40))
    [planned] = findings(model)
    cost = round(2 / planned.score)
    point = adopt_point(predictor=model, name="Screening", miss_cost=cost, actor=lead)
    run = start_run(predictor=model, scope="new", actor=lead)
    return_to_planned(predictor=model, actor=lead)
    run_jobs()
    adopted = Run.objects.get(pk=run.pk).findings.get()
    assert (planned.call, planned.positive, planned.run.threshold) == ("healthy", False, 0.5)
    assert (adopted.call, adopted.positive, adopted.score) == ("severe", True, planned.score)
    assert (adopted.run.threshold, adopted.run.point_name) == (point.threshold, "Screening")


def test_a_model_of_two_sides_names_the_side_also_in_runs_of_the_first_release(lead):
    project = create_project(
        name="Three", scale=Scale(("none", "mild", "severe"), ("mild", "severe")), lead=lead
    )
    for number in range(4):
        diagnosis = ("none", "severe")[number % 2]
        add_image(project, patient=f"P{number}", diagnosis=diagnosis, pixels=tissue(number % 2, number))
    model = train(project, recipe="texture")
    named = ["none", "mild / severe"] * 2
    assert [one.call for one in findings(model, "all")] == named

    run = Run.objects.get()
    run.findings.filter(call="mild / severe").update(call="mild")
    Run.objects.update(threshold=None)
    project.predictors.update(threshold=0.3)  # as an upgrade moves that of a calibrated model
    upgrade_runs()
    assert [one.call for one in run.findings.order_by("image")] == named
    assert Run.objects.values_list("threshold", "unchecked").get() == (0.5, "earlier")


def test_a_model_of_grades_gives_its_grade_and_the_probabilities(lead):
    project = graded_project(lead, none=4, mild=4, severe=4)
    found = findings(train(project, recipe="texture", grades=True), "all")
    assert [one.call for one in found] == [one.image.case.reference for one in found]
    shares = found[-1].grade_probabilities
    assert (list(shares), sum(shares.values())) == (["none", "mild", "severe"], pytest.approx(1))
    assert found[-1].score == pytest.approx(shares["mild"] + shares["severe"], abs=0.01)
