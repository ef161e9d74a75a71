from dataclasses import astuple

import pytest

from annotations.models import Region
from annotations.services.records.references import set_reference
from classifier.models import Dataset
from classifier.plans.errors import PlanError
from classifier.services.datasets.planning import make_plan
from classifier.services.training.experiments import start_experiment
from oralsite.jobs.models import Job
from tests.classifier.cohort import add_cohort, queue
from tests.factories import add_empty_case, add_image, add_region, noise


def test_whatever_gives_no_sample_is_counted(project, north):
    add_cohort(project)
    excluded = add_image(project, diagnosis="severe").case
    project.cases.filter(pk=excluded.pk).update(exclusion_reason="folded section")
    add_image(project)
    add_image(project, diagnosis="severe", pixels=noise(64, 20))
    add_empty_case(north, "P9", "awaited")

    dataset = queue(project).dataset
    assert dataset.samples.count() == 4
    assert dataset.left_out == {"excluded": 1, "no_reference": 1, "small_image": 1, "no_image": 1}


def test_a_dataset_keeps_the_reference_that_it_froze(project):
    add_cohort(project, patients=5)
    first, same = queue(project).dataset, queue(project).dataset
    case = project.cases.filter(reference="healthy").first()
    set_reference(case=case, reference="severe", source="", actor=None)
    later = queue(project).dataset

    assert first.sha256 == same.sha256 != later.sha256
    assert first.samples.values_list("label", "reference_version").get(case=case) == ("healthy", 1)
    assert later.samples.values_list("label", "reference_version").get(case=case) == ("severe", 2)


def test_a_region_takes_its_own_grade_or_else_its_case_reference(project):
    for patient in "AB":
        image = add_image(project, patient=patient, diagnosis="severe")
        plain = add_region(image, (2.5, 4, 30, 24))
        graded = add_region(image, (30, 20, 60, 40), label=project.labels.get(grade="healthy"))
    add_region(image, (0, 0, 40, 5))
    Region.objects.filter(pk=add_region(image).pk).update(deleted=True)
    add_region(add_image(project))
    add_image(project, diagnosis="healthy")

    dataset = queue(project, samples="regions").dataset
    found = {
        s.region_id: (s.label, s.reference, astuple(s.window)) for s in dataset.samples.filter(image=image)
    }
    assert found == {
        plain.pk: ("severe", "severe", (2, 4, 28, 20)),
        graded.pk: ("healthy", "severe", (30, 20, 30, 20)),
    }
    assert dataset.unit == "region"
    assert dataset.left_out == {"small_region": 1, "no_grade": 1, "no_polygon": 1}


@pytest.mark.parametrize(
    ("size", "window"), [(None, (2, 8, 20, 20)), (16, (4, 10, 16, 16)), (30, (0, 2, 30, 30))]
)
def test_cutouts_keep_their_centre_and_stay_inside_the_image(project, size, window):
    add_cohort(project)
    for image in project.images.all():
        add_region(image, (2, 8, 22, 28), kind="cutout")
    dataset = queue(project, samples="cutouts", size=size).dataset
    assert {astuple(sample.window) for sample in dataset.samples.all()} == {window}
    assert dataset.unit == "case"


@pytest.mark.parametrize(
    ("patients", "options", "advice"),
    [
        (0, {}, "Add images"),
        (1, {}, "No patient has positive samples"),
        (4, {"protocol": "kfold:5"}, "use 4 folds"),
        (4, {"size": 33}, "larger than every image. Choose a sample size of at most 32 px"),
        (4, {"samples": "cutouts"}, "No cutouts have been placed"),
        (4, {"samples": "regions"}, "No regions have been drawn"),
        (4, {"samples": "patches"}, "No regions have been drawn"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_before_anything_is_queued(project, patients, options, advice):
    add_cohort(project, patients)
    with pytest.raises(PlanError, match=advice):
        queue(project, **options)
    assert not Job.objects.exists()
    assert not Dataset.objects.exists()


def test_without_choices_the_samples_suit_the_project(project):
    def chosen():
        return make_plan(project, recipe="probe").samples

    first, second = (add_image(project, pixels=noise(224, 224)) for _ in range(2))
    assert chosen() == "grid"
    project.images.update(kind="photograph")
    assert chosen() == "images"
    add_region(first)
    assert chosen() == "images"
    add_region(second)
    assert chosen() == "regions"
    for image in (first, second):
        add_region(image, kind="cutout")
    assert chosen() == "cutouts"


def test_a_blank_tile_is_left_out_and_a_blank_cutout_is_named(project):
    add_cohort(project)
    pixels = noise(64, 32)
    pixels[:, 32:] = 250
    image = add_image(project, diagnosis="severe", pixels=pixels, name="edge.png")
    assert queue(project).dataset.left_out == {"blank": 1}
    add_region(image, (32, 0, 64, 32), kind="cutout")
    with pytest.raises(PlanError, match=r"x = 32, y = 0 on edge\.png is blank"):
        queue(project, samples="cutouts")


def test_samples_span_the_same_microns_on_every_scanner(project):
    add_cohort(project)
    finer = add_image(project, diagnosis="severe", pixels=noise(64, 64))
    project.images.update(microns_per_pixel=0.5)
    project.images.filter(pk=finer.pk).update(microns_per_pixel=0.25)
    dataset = queue(project).dataset
    assert (dataset.microns_per_pixel, dataset.samples.get(image=finer).width) == (0.5, 64)


def test_a_dataset_takes_only_the_chosen_sites(project):
    add_cohort(project)
    add_image(project, site="South", diagnosis="severe")
    assert queue(project, sites=["North"]).dataset.left_out == {"other_site": 1}
    with pytest.raises(PlanError, match="no “Nord”"):
        queue(project, sites=["Nord"])


def test_reused_folds_hold_when_patients_are_added(project):
    add_cohort(project)
    first = queue(project)
    assert queue(project).split == first.split
    add_image(project, patient="late", diagnosis="severe", pixels=noise(32, 32))
    plan = first.plan.with_options(seed=9, protocol="leave-one-out")
    paired = start_experiment(project=project, plan=plan, split=first.split, actor=None)
    assert (paired.stored_plan["protocol"], paired.dataset.left_out) == ("kfold:2", {"not_in_split": 1})
