from dataclasses import replace

import numpy as np
import pytest
import torch

from classifier.engine.errors import EngineError
from classifier.engine.mlp import inputs
from classifier.engine.mlp.network import Network
from classifier.engine.mlp.recipe import Trainer, load, network_of
from classifier.engine.mlp.rules import History
from classifier.engine.mlp.scg import Scg
from classifier.engine.mlp.stack import balanced
from classifier.engine.training import Examples, Folders, Keep, Source, Task, Watcher
from classifier.plans.recipes import Loss, Plan, Recipe
from classifier.plans.splitting.protocols import KFold
from classifier.plans.splitting.splits import Cohort, LabelledSample
from classifier.plans.stopping import Stopped
from tests.classifier.engine.mlp.pixel_mlp import PixelProblem, pixel_losses, rotated_rows

PLAN = Plan(recipe=Recipe.MLP, size=16, layers=2, width=12, iterations=15)
NONE = np.arange(0)
LABELS = np.arange(40) % 2
FOLD = Task(np.arange(24), np.arange(24, 32), np.arange(32, 40), seed=3, keep=Keep.FOLD)


def greys_of(labels, size=16):
    """Positive ones are darker in the middle."""
    greys = np.random.default_rng(0).integers(60, 256, (len(labels), size, size), dtype=np.uint8)
    greys[labels == 1, 5:-5, 5:-5] -= 60
    return greys


def rgb(grey):
    return np.repeat(grey[..., None], 3, axis=2)


@pytest.fixture
def trainer(tmp_path_factory):
    def make(plan=PLAN, labels=LABELS, greys=None, dtype=torch.float64):
        greys = greys_of(LABELS, plan.size) if greys is None else greys
        sources = [Source(str(row), lambda grey=grey: rgb(grey)) for row, grey in enumerate(greys)]
        examples = Examples(sources, labels, np.arange(len(labels)))
        return Trainer(plan, examples, Folders(tmp_path_factory.mktemp("cache")), dtype)

    return make


def outcome_of(trainer, task):
    (outcome,) = trainer.train([task], Watcher())
    return outcome


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize(("size", "layers", "loss"), [(16, 1, "mse"), (17, 3, "ce"), (32, 5, "mse")])
def test_sample_space_gives_the_losses_of_pixel_space(trainer, monkeypatch, gram, size, layers, loss):
    if not gram:
        monkeypatch.setattr(inputs, "MOST_GRAM_SAMPLES", 0)
    plan = replace(PLAN, size=size, layers=layers, loss=Loss(loss))
    ours = trainer(plan)
    curve = outcome_of(ours, replace(FOLD, tune=NONE)).curve
    rows = rotated_rows(greys_of(LABELS, size)[:24], LABELS[:24], torch.float64)
    expected = pixel_losses(PixelProblem(network_of(plan), plan.loss, *rows), FOLD.seed, 15)
    assert [point.train_loss for point in curve] == pytest.approx(expected, abs=1e-8, rel=0)
    assert expected[-1] < 0.9 * expected[0]
    assert ours.facts["space"] == ("sample" if gram else "pixel")


def test_the_optimiser_finds_the_minimum_of_rosenbrocks_valley():
    class Valley:
        weights = 2

        def evaluate(self, points):
            x, y = points.T
            slope = torch.stack([-400 * x * (y - x * x) - 2 * (1 - x), 200 * (y - x * x)], dim=1)
            return 100 * (y - x * x) ** 2 + (1 - x) ** 2, slope

        def lift(self, gradients):
            return gradients

    optimiser = Scg(Valley(), torch.tensor([[-1.2, 1], [2, -2]], dtype=torch.float64))
    for _ in range(200):
        optimiser.step()
    assert optimiser.point.flatten().tolist() == pytest.approx([1] * 4, abs=1e-6)


def test_a_training_is_the_same_alone_and_in_a_stack_and_ignores_test_labels(trainer):
    others = [Task(np.arange(10, 40), np.arange(4), NONE, seed=seed) for seed in (3, 4)]
    stacked = {one.task: one for one in trainer().train([others[0], FOLD, others[1]], Watcher())}
    alone = outcome_of(trainer(labels=np.array([*LABELS[:32], *1 - LABELS[32:]])), FOLD)
    assert stacked[FOLD].test == pytest.approx(alone.test, abs=1e-8)
    assert stacked[others[0]].tune != pytest.approx(stacked[others[1]].tune, abs=1e-3)


def test_the_same_seed_gives_the_same_bytes(trainer):
    first, second = (outcome_of(trainer(dtype=torch.float32), FOLD) for _ in range(2))
    assert first.weights == second.weights


def test_a_fold_is_restored_from_its_seed_and_coefficients_and_a_final_model_from_its_file(trainer):
    plan = replace(PLAN, size=32)
    ours, samples = trainer(plan), [rgb(one) for one in greys_of(LABELS, 32)[FOLD.test]]
    fold, final = (outcome_of(ours, replace(FOLD, keep=keep)) for keep in (Keep.FOLD, Keep.FINAL))
    assert len(fold.weights) < len(final.weights) / 5
    assert fold.test.argmax(axis=1).tolist() == LABELS[FOLD.test].tolist()
    for model in (ours.restore(fold.weights), load(plan, final.weights, None)):
        assert model.probabilities(samples) == pytest.approx(fold.test, abs=1e-8)
        maps = [one.evidence for one in model.explain(samples)]
        assert np.array(maps) == pytest.approx(np.array(fold.evidence), abs=1e-4)
    with pytest.raises(EngineError, match="another shape"):
        load(PLAN, final.weights, None)


def test_the_map_of_a_positive_sample_peaks_where_it_differs(trainer):
    evidence = np.mean(outcome_of(trainer(), FOLD).evidence[1::2], axis=0)
    assert set(np.unravel_index(evidence.argmax(), evidence.shape)) <= {2, 3, 4, 5}


def test_the_best_tuning_iteration_is_kept(trainer):
    labels = np.array([*LABELS[:24], *1 - LABELS[24:]])
    outcome = outcome_of(trainer(replace(PLAN, iterations=100), labels), FOLD)
    losses = [point.tune_loss for point in outcome.curve]
    kept = -np.log(outcome.tune[np.arange(8), labels[FOLD.tune]]).mean()
    assert outcome.stopped is Stopped.VALIDATION
    assert kept == pytest.approx(min(losses))
    assert losses[-1] > kept


@pytest.mark.parametrize(
    ("steps", "stopped"),
    [
        ([(1, None, 1)] * 10, None),
        ([(1, None, 1)] * 11, Stopped.LIMIT),
        ([(0, None, 1)], Stopped.ZERO_ERROR),
        ([(1, None, 1e-6)], Stopped.GRADIENT),
        ([(1, 1, 1), *[(1, 2, 1)] * 5, (1, 0.5, 1)], None),
        ([(1, 1, 1), *[(1, 2, 1)] * 6], Stopped.VALIDATION),
    ],
)
def test_each_stopping_rule(steps, stopped):
    history = History(limit=10)
    for step in steps:
        history.record(*step, moved=True)
    assert history.stopped is stopped


def test_classes_are_balanced_in_training():
    labels = np.array([0] * 9 + [1] * 3)
    assert labels[balanced(Task(np.arange(12), NONE, NONE, seed=0), labels)].tolist() == [0, 0, 0, 1, 1, 1]


def test_labels_shuffled_between_patients_give_chance_although_each_patient_is_recognisable(trainer):
    random, patients = np.random.default_rng(1), np.repeat(np.arange(120), 3)
    looks = random.integers(0, 200, (120, 16, 16))
    greys = (looks[patients] + random.integers(0, 50, (len(patients), 16, 16))).astype(np.uint8)
    right = {"train": [], "test": []}
    for _ in range(12):
        labels = random.permutation(np.arange(120) % 2)[patients]
        cohort = Cohort(
            LabelledSample(int(one), bool(label)) for one, label in zip(patients, labels, strict=True)
        )
        tested = [np.isin(patients, list(fold.test)) for fold in cohort.split(KFold(4), 0)]
        tasks = [Task(np.flatnonzero(~rows), NONE, np.flatnonzero(rows), seed=0) for rows in tested]
        for outcome in trainer(replace(PLAN, iterations=60), labels, greys).train(tasks, Watcher()):
            for side, calls in right.items():
                calls.extend(getattr(outcome, side).argmax(1) == labels[getattr(outcome.task, side)])
    assert np.mean(right["train"]) > 0.9
    assert np.mean(right["test"]) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(("layers", "width", "millions"), [(2, 50, 6.56), (4, 100, 13.17), (3, 150, 19.75)])
def test_the_finalists_cost_what_the_method_says(layers, width, millions):
    assert round(2 * Network(256, layers, width).multiply_adds / 1e6, 2) == millions
