import json

import pytest

from classifier.plans.errors import PlanError
from classifier.plans.presets import DEFAULT_PRESET, PRESETS, find_preset
from classifier.plans.recipes import Plan, SampleKind
from classifier.plans.splitting.protocols import KFold
from classifier.plans.votes import Aggregation

STORED = {
    "version": 1,
    "recipe": "probe",
    "backbone": "dinov2-small",
    "kind": "photograph",
    "samples": "patches",
    "size": 128,
    "stride": 100,
    "share": 90,
    "tissue_rule": "mask",
    "unapproved": False,
    "sites": [],
    "labels": [],
    "unit": "auto",
    "miss_cost": 1.0,
    "protocol": "kfold:10",
    "seed": 7,
    "aggregation": "max",
    "grades": False,
    "calibrated": False,
    "pooling": "class",
    "views": 1,
    "tuned_penalty": False,
}


def test_a_stored_plan_is_read_and_written_back_unchanged():
    plan = Plan.from_json(STORED)
    assert plan == Plan(
        backbone="dinov2-small",
        kind="photograph",
        samples=SampleKind.PATCHES,
        size=128,
        stride=100,
        share=90,
        protocol=KFold(10),
        seed=7,
        aggregation=Aggregation.MAX,
        pooling="class",
    )
    assert json.loads(json.dumps(plan.as_json())) == STORED


def test_only_a_plan_of_patches_stores_their_stride_and_share():
    stored = Plan.from_json(STORED).with_options(samples="grid").as_json()
    assert STORED.keys() - stored.keys() == {"stride", "share"}
    assert Plan.from_json(stored).samples is SampleKind.GRID


def test_options_change_only_what_they_name():
    plan = Plan.from_json(STORED).with_options(seed=0, share=70, backbone=None)
    assert plan.as_json() == STORED | {"seed": 0, "share": 70}


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"recipe": "magic"}, "Kind of model: 'magic' is not available. Choose from: probe"),
        ({"backbone": "../alexnet"}, "Choose one of: resnet18"),
        ({"samples": "tiles"}, "cutouts, patches, regions, grid, images"),
        ({"aggregation": "vote"}, "median, mean, max"),
        ({"protocol": "bootstrap"}, "such as kfold:5"),
        ({"protocol": "kfold:five"}, "such as kfold:5"),
        ({"protocol": "kfold:1"}, "at least 2 folds"),
        ({"size": 0}, "from 16 to 4096"),
        ({"size": 224.5}, "whole number"),
        ({"stride": 0}, r"Stride of patches \(%\): give a whole number from 10 to 400, not 0"),
        ({"share": 101}, "from 50 to 100"),
        ({"seed": -1}, "Seed: give a whole number"),
        ({"protocol": "holdout:99"}, "between 5% and 80%"),
        ({"miss_cost": float("nan")}, "Cost of a miss: give a number from 0.01 to 100, not nan"),
        ({"recipe": "mlp", "tuning_share": 30}, "more than 100%"),
        ({"unit": "region"}, "only with cutouts"),
        ({"recipe": "slide", "samples": "grid"}, "takes no other samples"),
        ({"recipe": "mlp", "samples": "slides"}, "need the model for whole slides"),
    ],
)
def test_a_bad_option_is_refused_with_advice(options, advice):
    with pytest.raises(PlanError, match=advice):
        Plan().with_options(**options)


@pytest.mark.parametrize("asked", [{"recipe": "slide"}, {"samples": "slides"}])
def test_the_recipe_or_the_samples_alone_ask_for_whole_slides(asked):
    plan = find_preset(DEFAULT_PRESET).plan_with(**asked)
    assert plan == find_preset("histology-slides").plan_with()
    assert (plan.backbone, plan.size, plan.microns, plan.aggregation) == ("dinov2-small", 224, 0.5, "max")
    assert plan.with_options(recipe="probe").samples is SampleKind.GRID
    assert plan.with_options(samples="images").recipe == "probe"


def test_the_default_preset_needs_no_drawing():
    assert find_preset(DEFAULT_PRESET).plan.samples is SampleKind.GRID


def test_an_unknown_preset_is_answered_with_the_known_ones():
    with pytest.raises(PlanError, match=", ".join(PRESETS)):
        find_preset("best")


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_each_preset_survives_storage(preset):
    assert Plan.from_json(json.loads(json.dumps(preset.plan.as_json()))) == preset.plan.with_options()


def test_a_miss_that_costs_two_false_alarms_lowers_the_threshold_to_a_third():
    assert (Plan().threshold, Plan(miss_cost=2).threshold) == (1 / 2, 1 / 3)
