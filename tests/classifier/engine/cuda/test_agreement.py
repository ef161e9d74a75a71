"""An NVIDIA GPU gives the processor's results, on real tissue, and its models work without one."""

import csv
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
import shapely
from PIL import Image

from classifier.engine.backbones.networks import load_network
from classifier.engine.familiarity.features import Extractor
from classifier.engine.outliner.model import load
from classifier.engine.outliner.teaching import teach
from classifier.engine.recipes import load_model, trainer_for
from classifier.engine.training import Examples, Folders, Keep, Source, Task, Watcher
from classifier.plans.backbones import BACKBONES, Pooling
from classifier.plans.recipes import Plan
from tests.classifier.engine.cuda.gpu import needs_cuda, on, on_both, require_close, require_close_features
from tests.classifier.engine.outliner import lessons
from tests.shared_data import shared

pytestmark = [needs_cuda, pytest.mark.slow]

COUNT = 96  # more than one batch
TASK = Task(np.arange(56), np.arange(56, 64), np.arange(64, COUNT), seed=0, keep=Keep.FINAL)
FINETUNE = {"recipe": "finetune", "backbone": "resnet18", "epochs": 3, "batch": 16, "rate": 1e-3}
PLANS = {
    "default-probe": {"recipe": "probe", "backbone": "dinov2-small"},
    "resnet-probe": {"recipe": "probe", "backbone": "resnet18", "views": 4},
    "mlp": {"recipe": "mlp", "layers": 2, "width": 20, "iterations": 4},
    "head": FINETUNE | {"trains": "head", "augmentation": "photograph", "per_class": 64},
    "resnet": FINETUNE | {"trains": "all", "augmentation": "photograph", "per_class": 64, "jitter": "stain"},
    "transformer": FINETUNE | {"backbone": "dinov2-small", "trains": "late", "rate": 1e-5},
}


@cache
def fields():
    """Of the carcinoma set, and whether each is carcinoma."""
    with (shared("carcinoma-224") / "labels.csv").open() as sheet:
        rows = np.random.default_rng(0).permutation(list(csv.DictReader(sheet)))[:COUNT]
    pixels = [np.array(Image.open(shared("carcinoma-224") / row["file"]).convert("RGB")) for row in rows]
    return pixels, np.array([row["diagnosis"] != "normal" for row in rows], np.intp)


def plan_of(name):
    return Plan().with_options(size=224, **PLANS[name])


@pytest.fixture
def train(tmp_path):
    def run(name):
        pixels, labels = fields()
        sources = [Source(str(row), one.copy) for row, one in enumerate(pixels)]
        examples, folders = Examples(sources, labels, np.arange(COUNT)), Folders(Path(mkdtemp(dir=tmp_path)))
        (outcome,) = trainer_for(plan_of(name), examples, folders).train([TASK], Watcher())
        return outcome

    return run


@pytest.mark.parametrize("name", ["resnet18", "dinov2-small"])
def test_scoring_is_in_float32_and_a_slides_features_in_float16(name):
    def features():
        network = load_network(BACKBONES[name]).seen_as(Pooling.AUTO)
        return list(network.feature_maps(fields()[0])), np.concatenate(list(network.features(fields()[0])))

    (maps, means), (expected_maps, expected_means) = on_both(features)
    require_close_features("Maps", maps, expected_maps, 1e-4)
    require_close_features("A slide's features", means, expected_means, 1e-2)


def test_features_that_overflow_float16_are_computed_again_in_float32():
    def features():
        network = load_network(BACKBONES["resnet18"])
        network.model.bn1.weight.mul_(1e6)
        return np.concatenate(list(network.features(fields()[0])))

    require_close_features("Features", *on_both(features), 1e-4)


def test_a_sample_is_as_familiar_on_either():
    found, expected = on_both(lambda: Extractor(load_network(BACKBONES["resnet18"])).features(fields()[0]))
    require_close_features("Features", found, expected, 1e-4)


@pytest.mark.parametrize("name", PLANS)
def test_a_model_from_the_gpu_scores_and_explains_alike_on_the_processor(train, name):
    with on("cuda"):
        outcome = train(name)
    with on("cpu"):
        explained = list(load_model(plan_of(name), outcome.weights).explain(fields()[0][TASK.test[0] :]))
    require_close("Scores", outcome.test, [one.probabilities for one in explained], 1e-4)
    require_close("Heat maps", list(outcome.evidence), [one.evidence for one in explained], 2e-3)


@pytest.mark.parametrize("name", ["default-probe", "resnet-probe", "mlp"])
def test_training_in_float32_gives_the_processors_scores(train, name):
    found, expected = on_both(lambda: train(name))
    require_close("Scores", found.test, expected.test, 1e-3)


@pytest.mark.parametrize("name", ["head", "resnet", "transformer"])
def test_fine_tuning_in_bfloat16_follows_the_processors_losses(train, name):
    found, expected = ([point.train_loss for point in one.curve] for one in on_both(lambda: train(name)))
    assert found[-1] < found[0]
    require_close("Losses", found, expected, 0.03)


@pytest.mark.parametrize("name", PLANS)
def test_the_same_seed_gives_the_same_model(train, name):
    with on("cuda"):
        first, second = train(name), train(name)
    require_close("Scores", first.test, second.test, 0)


def test_an_outliner_from_the_gpu_draws_the_same_outlines_on_the_processor(tmp_path):
    *taught_from, unseen = lessons.fields()[:3]
    with on("cuda"):
        taught = teach(taught_from, lessons.TISSUES, Folders(tmp_path), lessons.silently)
    found, expected = on_both(
        lambda: load(taught.weights, taught.settings, Folders(tmp_path)).outline(unseen.scene).polygons
    )
    dice = [
        lessons.dice(shapely.MultiPolygon(one), other) for one, other in zip(found, expected, strict=True)
    ]
    assert all(found)
    require_close("Dice", dice, [1, 1], 1e-3)
