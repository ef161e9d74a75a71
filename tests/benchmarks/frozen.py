"""Cached features against a loop that reruns the trunk: `python -m tests.benchmarks.frozen [--quick]`.

Leave one of 30 patients out, 20 epochs, frozen ResNet-18, with the photograph paper's augmentation. Our time
holds decoding and filling the cache. The baseline is timed on the first epochs of one fold.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from classifier.engine.devices import choose_device, describe_device
from classifier.engine.finetune.batches import epoch
from classifier.engine.finetune.copies import copied
from classifier.engine.finetune.fitting import MOMENTUM
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.finetune.recipe import Trainer
from classifier.engine.training import Folders, Task, Watcher
from classifier.plans.presets import find_preset
from tests.benchmarks.patches import examples, timed

PATIENTS = 30
PLAN = find_preset("photograph-inception-v3").plan.with_options(backbone="resnet18", per_class=128)


def plain_loop(model, pixels, labels, task, epochs):
    """The same batches and copies as ours, so the losses must agree."""
    network, feed, random = model.network.eval(), model.feed, np.random.default_rng(task.seed)
    optimiser, losses = torch.optim.SGD(network.head.parameters(), PLAN.rate, MOMENTUM), []
    for _ in range(epochs):
        total = 0
        for rows, copies in epoch(PLAN, task.train, labels, random):
            with torch.no_grad():
                batch = copied(PLAN, feed.upload(pixels[rows]), [str(row) for row in rows], copies)
                embeddings = network.embeddings(feed.inputs(batch))
            loss = cross_entropy(network.head(embeddings), torch.from_numpy(labels[rows]).to(feed.device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item() * len(rows)
        losses.append(total / (2 * PLAN.per_class))
    return losses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    epochs = 1 if parser.parse_args().quick else PLAN.epochs
    data, pixels = examples(PATIENTS, 4)
    tasks = [
        Task(np.flatnonzero(data.patients != one), np.arange(0), np.flatnonzero(data.patients == one), seed=0)
        for one in range(PATIENTS)
    ]
    model = FineTuned.untrained(PLAN, pretrained_for(PLAN, None))
    with TemporaryDirectory() as cache:
        trainer = Trainer(PLAN, data, Folders(Path(cache)))
        curves, ours = timed(lambda: {one.task: one.curve for one in trainer.train(tasks, Watcher())})
    assert all(len(curve) == PLAN.epochs for curve in curves.values())
    losses, took = timed(lambda: plain_loop(model, pixels, data.labels, tasks[0], epochs))
    np.testing.assert_allclose([point.train_loss for point in curves[tasks[0]][:epochs]], losses, rtol=0.02)
    baseline = took / epochs * PLAN.epochs * PATIENTS
    figures = {"ours_s": ours, "baseline_s": baseline, "ratio": baseline / ours}
    print(
        json.dumps(
            {"device": describe_device(choose_device())} | {k: round(v, 2) for k, v in figures.items()}
        )
    )


if __name__ == "__main__":
    main()
