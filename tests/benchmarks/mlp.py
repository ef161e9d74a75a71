"""The MLP in sample space against pixel space: `python -m tests.benchmarks.mlp [--quick] [--rows N]`.

Leave one of 42 patients out, 3x150, 30 iterations in float32. The rows are cutouts of 256 x 256 in their four
rotations. Our time holds the Gram matrix and the initial weights; the baselines are timed on some folds.
"""

import argparse
import json
import resource
import warnings

import cv2
import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from classifier.engine.devices import choose_device, describe_device
from classifier.engine.mlp.recipe import Trainer, network_of
from classifier.engine.mlp.stack import balanced
from classifier.engine.training import Examples, Source, Task
from classifier.plans.recipes import Plan, Recipe
from tests.benchmarks.patches import timed, timed_warm, trained
from tests.classifier.engine.mlp.pixel_mlp import PixelProblem, pixel_losses, rotated_rows

FOLDS = 42
PLAN = Plan(recipe=Recipe.MLP, size=256, layers=3, width=150, iterations=30)
COMPARED = 4  # losses. Rounding in float32 then leads the two apart.


def cutouts(count):
    random = np.random.default_rng(0)
    coarse = random.integers(0, 256, (count, 32, 32), dtype=np.uint8)
    return np.stack([cv2.resize(one, (PLAN.size, PLAN.size)) for one in coarse])


def in_pixel_space(greys, labels, task):
    rows = balanced(task, labels)
    pixels, classes = (
        one.to(choose_device()) for one in rotated_rows(greys[rows], labels[rows], torch.float32)
    )
    problem = PixelProblem(network_of(PLAN), PLAN.loss, pixels, classes)
    return timed_warm(lambda: pixel_losses(problem, task.seed, PLAN.iterations))


def with_scikit_learn(greys, labels, task, iterations):
    """It has no conjugate gradient, so each iteration is one pass of Adam over the whole batch."""
    rows = balanced(task, labels)
    pixels, classes = (one.numpy() for one in rotated_rows(greys[rows], labels[rows], torch.float32))
    model = MLPClassifier((150,) * 3, "tanh", batch_size=len(pixels), max_iter=iterations, shuffle=False)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return timed(lambda: model.fit(pixels, classes))[1] * PLAN.iterations / model.n_iter_


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--rows", type=int, default=1840)
    options = parser.parse_args()
    greys = cutouts(options.rows // 4)
    patients = np.arange(len(greys)) % FOLDS
    labels = patients % 2
    sources = [Source(str(row), lambda grey=grey: np.dstack([grey] * 3)) for row, grey in enumerate(greys)]
    tasks = [
        Task(np.flatnonzero(patients != one), np.arange(0), np.flatnonzero(patients == one), seed=0)
        for one in range(FOLDS)
    ]
    outcomes, ours = timed_warm(lambda: trained(Trainer, PLAN, Examples(sources, labels, patients), tasks))
    curves = {task: one.curve for task, one in outcomes.items()}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    assert all(len(curve) == PLAN.iterations + 1 for curve in curves.values())

    seconds = []
    for task in tasks[: 1 if options.quick else 3]:
        losses, took = in_pixel_space(greys, labels, task)
        fast = [point.train_loss for point in curves[task]]
        np.testing.assert_allclose(fast[:COMPARED], losses[:COMPARED], rtol=0.01)
        seconds.append(took)
    baseline = FOLDS * np.mean(seconds)
    scikit_learn = FOLDS * with_scikit_learn(
        greys, labels, tasks[0], 10 if options.quick else PLAN.iterations
    )
    figures = {"ours_s": ours, "baseline_s": baseline, "scikit_learn_s": scikit_learn, "peak_gb": peak}
    rounded = {name: round(value, 2) for name, value in (figures | {"ratio": baseline / ours}).items()}
    print(json.dumps({"device": describe_device(choose_device()), "rows": options.rows, **rounded}))


if __name__ == "__main__":
    main()
