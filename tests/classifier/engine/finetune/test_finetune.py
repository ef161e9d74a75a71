from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import safetensors.torch
import torch

from classifier.engine.errors import EngineError
from classifier.engine.finetune.batches import epoch
from classifier.engine.finetune.decoded import decoded
from classifier.engine.finetune.fitting import Fitting, balanced_loss, optimiser_for
from classifier.engine.finetune.head_inputs import ThroughTrunk
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.linear.head import LinearHead
from classifier.engine.recipes import load_model, trainer_for
from classifier.engine.training import Examples, Folders, Keep, Source, Task, Watcher
from classifier.plans.presets import find_preset
from classifier.plans.stopping import Stopped
from tests.classifier.engine.networks import noise

PUBLISHED = find_preset("histology-resnet18").plan
QUICK = replace(PUBLISHED, size=64, epochs=2, batch=8, rate=1e-3)
LABELS = np.arange(12) % 2
FOLD = Task(np.arange(8), np.array([8, 9]), np.array([10, 11]), seed=1, keep=Keep.FOLD)


def sample(row):
    """Odd rows have a chequered square, top right."""
    pixels = noise(row, 64, 64) // 8 + 160
    if row % 2:
        pixels[:32, 32:] = np.where(np.indices((32, 32, 1)).sum(axis=0) // 4 % 2, 30, 240)
    return pixels


SOURCES = [Source(str(row), partial(sample, row)) for row in range(len(LABELS))]


@pytest.fixture
def train(tmp_path, small_resnet):
    def run(task, plan=QUICK, labels=LABELS, watcher=None):
        trainer = trainer_for(plan, Examples(SOURCES, labels, np.arange(len(labels))), Folders(tmp_path))
        (outcome,) = trainer.train([task], watcher or Watcher())
        return outcome

    return run


def test_the_published_network_has_its_size_cost_and_rates():
    model = FineTuned.untrained(PUBLISHED, pretrained_for(PUBLISHED, None))
    assert model.parameters == 11_176_512 + 2 * 513
    assert model.flops(noise(0, 256, 256)) == pytest.approx(3.63e9, rel=0.002)
    groups = optimiser_for(model.network, PUBLISHED).param_groups
    assert [group["lr"] for group in groups] == pytest.approx([1e-4, 1e-3])
    assert sum(one.numel() for group in groups for one in group["params"]) == model.parameters


def test_a_fold_learns_explains_and_is_stored_at_half_the_size(train):
    curves = []
    outcome = train(FOLD, replace(QUICK, epochs=3), watcher=Watcher(curve=lambda _, c: curves.append(c)))
    assert [len(curve) for curve in curves] == [1, 2, 3]
    assert outcome.curve[-1].train_loss < outcome.curve[0].train_loss
    assert outcome.test.argmax(axis=1).tolist() == [0, 1]

    assert outcome.evidence[1].argmax() == 1  # top right, of two by two
    log_odds = np.log(outcome.test[:, 1] / outcome.test[:, 0])
    assert [one.mean() for one in outcome.evidence] == pytest.approx(log_odds, abs=1e-4)

    model = load_model(QUICK, outcome.weights)
    assert len(outcome.weights) < 2.01 * model.parameters
    assert model.probabilities([sample(10), sample(11)]) == pytest.approx(outcome.test, abs=0.01)


def test_the_seed_decides_the_result_and_test_labels_do_not(train):
    task, plan = replace(FOLD, train=np.arange(4), keep=Keep.FINAL), replace(QUICK, epochs=1)
    first = train(task, plan)
    assert train(task, plan, labels=np.array([*LABELS[:10], 1, 0])).weights == first.weights
    assert train(replace(task, seed=2), plan).weights != first.weights
    scores = load_model(plan, first.weights).probabilities([sample(10), sample(11)])
    assert np.array_equal(scores, first.test)


def test_training_stops_when_tuning_gets_worse_and_keeps_its_best_epoch(train):
    labels = np.array([*LABELS[:8], 1, 0, 0, 1])  # the more it learns, the worse it tunes
    outcome = train(replace(FOLD, train=np.arange(4)), replace(QUICK, epochs=9, patience=2), labels)
    losses = [point.tune_loss for point in outcome.curve]
    assert outcome.stopped is Stopped.VALIDATION
    assert np.argmin(losses) == len(losses) - 3
    assert balanced_loss(outcome.tune, labels[FOLD.tune]) == pytest.approx(min(losses))


def test_a_training_that_diverges_says_what_to_change(small_resnet):
    model = FineTuned.untrained(QUICK, pretrained_for(QUICK, None))
    torch.nn.init.constant_(model.network.head.weight, torch.inf)
    fitting = Fitting(ThroughTrunk(QUICK, model, np.stack([sample(0), sample(1)]), "ab"), LABELS)
    with pytest.raises(EngineError, match="Lower the learning rate"):
        fitting.run(replace(FOLD, train=np.arange(2), tune=np.arange(0)), lambda at: None, lambda curve: None)


def test_an_epoch_shows_equal_classes_in_four_rotations():
    labels = np.array([0, 0, 0, 0, 0, 1, 1, 1])
    draws = epoch(PUBLISHED, np.arange(7), labels, np.random.default_rng(0))
    shown = [(row, turns) for draw in draws for row, turns in zip(*draw, strict=True)]
    rows = {row for row, _ in shown}
    assert [len(draw.rows) for draw in draws] == [10, 6]
    assert sorted(labels[list(rows)]) == [0, 0, 1, 1]
    assert set(shown) == {(row, turns) for row in rows - {7} for turns in range(4)}


def test_samples_are_decoded_once_unless_the_file_is_cut_short(tmp_path):
    counts = []
    for _ in range(2):
        stack = decoded(SOURCES, 64, tmp_path, lambda done, of: counts.append(done))
    assert isinstance(stack, np.memmap)
    assert len(counts) == len(SOURCES)

    path = stack.filename
    del stack
    path.write_bytes(path.read_bytes()[:1000])
    assert np.array_equal(decoded(SOURCES, 64, tmp_path, lambda done, of: None)[3], sample(3))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (b"cut short", "damaged"),
        (LinearHead(np.zeros(2), 0).to_bytes(), "not saved by this version"),
        (safetensors.torch.save({"head.bias": torch.zeros(2)}, {"format": "finetuned/1"}), "does not hold"),
    ],
    ids=["damaged", "another format", "incomplete"],
)
def test_other_weights_are_refused(weights, message):
    with pytest.raises(EngineError, match=message):
        load_model(QUICK, weights)
