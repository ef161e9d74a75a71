"""A model learns from one kind of image."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from classifier.models import Experiment
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Plan
from classifier.services.datasets.kinds import KindNeeded
from classifier.services.datasets.planning import make_plan
from classifier.services.search.starting import make_design
from classifier.services.training.experiments import draft_experiment, start_experiment
from oralsite.refusal import Refusal
from tests.classifier.cohort import SIDE, add_cohort, add_photographs, queue
from tests.factories import add_image, add_region


@pytest.fixture
def mixed(project):
    add_cohort(project)
    add_photographs(project, patients=6)
    return project


def test_a_preset_takes_its_own_kind_and_counts_the_other(mixed):
    dataset = queue(mixed, preset="histology-tiles").dataset
    assert (dataset.domain["kinds"], dataset.samples.count()) == (["histology"], 4)
    assert dataset.left_out == {"other_kind": 6}
    assert queue(mixed, preset="histology-tiles", kind="photograph").domain["kinds"] == ["photograph"]


@pytest.mark.parametrize("options", [{}, {"samples": "grid"}, {"preset": "whole-images"}, {"kind": "auto"}])
def test_with_neither_a_mixed_project_asks(mixed, options):
    with pytest.raises(KindNeeded):
        make_plan(mixed, **options)


def test_each_door_names_the_choices(mixed, lead, as_user):
    with pytest.raises(Refusal, match="--kind histology or --kind photograph"):
        call_command("train", mixed.name)
    answer = as_user(lead).post(reverse("api-experiments", args=[mixed.pk]), {}, "application/json")
    assert (answer.status_code, "histology or photograph" in answer.text) == (400, True)
    with pytest.raises(KindNeeded):
        draft_experiment(mixed, Plan())


def test_a_site_with_one_kind_needs_no_choice(mixed):
    add_image(mixed, patient="S", site="South")
    assert make_plan(mixed, sites=["South"]).kind == "histology"


def test_a_preset_takes_the_only_kind_there_is_but_a_choice_is_never_overruled(project):
    add_photographs(project)
    assert queue(project, preset="histology-tiles").plan.kind == "photograph"
    assert make_design(project, "short").plan.kind == "photograph"
    with pytest.raises(PlanError, match="no histology images"):
        queue(project, kind="histology")


def test_what_is_drawn_on_one_kind_decides_nothing_for_the_other(mixed):
    for image in mixed.images.all():
        side = 20 if image.kind == "histology" else 24
        add_region(image, (0, 0, side, side), kind="cutout")
    assert [make_plan(mixed, kind=kind).size for kind in ("histology", "photograph")] == [20, 24]
    mixed.images.filter(kind="photograph")[0].regions.all().delete()
    mixed.images.filter(kind="photograph")[1].regions.all().delete()
    assert [make_plan(mixed, kind=kind).samples for kind in ("histology", "photograph")] == [
        "cutouts",
        "images",
    ]


def test_a_search_takes_histology_unless_told_otherwise(mixed):
    assert make_design(mixed, "short").plan.kind == "histology"
    assert make_design(mixed, "short", kind="photograph").plan.kind == "photograph"


def test_the_two_kinds_pair_on_reused_folds(mixed):
    first = queue(mixed, kind="histology")
    plan = make_plan(mixed, kind="photograph", samples="grid", size=SIDE)
    second = start_experiment(project=mixed, plan=plan, split=first.split, actor=None)
    assert second.dataset.left_out == {"other_kind": 4, "not_in_split": 2}


def test_a_copy_of_a_plan_that_names_no_kind_takes_what_the_model_learnt_from(mixed, lead, as_user):
    first = queue(mixed, kind="photograph")
    del first.stored_plan["kind"]
    first.save()

    def copy():
        url = reverse("api-experiments", args=[mixed.pk])
        return as_user(lead).post(url, {"copy_of": first.pk}, "application/json")

    assert Experiment.objects.get(pk=copy().json()["id"]).domain["kinds"] == ["photograph"]
    first.domain["kinds"] = ["histology", "photograph"]
    first.save()
    assert "histology or photograph" in copy().text
