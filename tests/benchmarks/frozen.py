"""Training a head on a frozen trunk, against two loops: `python -m tests.benchmarks.frozen [--quick]`.

Leave one of 30 patients out, 20 epochs, frozen ResNet-18, with the photograph paper's augmentation. Our time
holds decoding and filling the cache. `ratio` is against a loop that reruns the trunk, timed on the first
epochs of one fold. `ratio_cached` is against a loop that keeps each copy's features, timed on all the work.
"""

import argparse
import json

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from classifier.engine.batching import Batching
from classifier.engine.devices import choose_device, describe_device, has_bfloat16
from classifier.engine.finetune.batches import copies_of, epoch
from classifier.engine.finetune.copies import copied
from classifier.engine.finetune.fitting import MOMENTUM
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.finetune.recipe import Trainer
from classifier.engine.training import Task
from classifier.plans.presets import find_preset
from tests.benchmarks.patches import as_torch_comes, examples, timed_warm, trained

PATIENTS = 30
PLAN = find_preset("photograph-inception-v3").plan.with_options(backbone="resnet18", per_class=128)


@as_torch_comes()
def plain_loop(model, pixels, labels, task, epochs):
    """The same batches and copies as ours, so the losses must agree."""
    network, preprocessing, random = (
        model.network.eval(),
        model.preprocessing,
        np.random.default_rng(task.seed),
    )
    optimiser, losses = torch.optim.SGD(network.head.parameters(), PLAN.rate, MOMENTUM), []
    for _ in range(epochs):
        total = 0
        for rows, copies in epoch(PLAN, task.train, labels, random):
            with torch.no_grad():
                batch = copied(PLAN, preprocessing.upload(pixels[rows]), [str(row) for row in rows], copies)
                embeddings = network.embeddings(preprocessing.inputs(batch))
            loss = cross_entropy(
                network.head(embeddings), torch.from_numpy(labels[rows]).to(preprocessing.device)
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item() * len(rows)
        losses.append(total / (2 * PLAN.per_class))
    return losses


@as_torch_comes()
@torch.no_grad()
def features_of(model, pixels, copies):
    """Copies x samples x features. As in ours, the augmented copies take bfloat16 where it is fast."""
    network, preprocessing, found = model.network.eval(), model.preprocessing, []
    size = Batching.for_scoring(preprocessing.device).size
    for copy in range(copies):
        for rows in np.split(np.arange(len(pixels)), range(size, len(pixels), size)):
            batch = copied(
                PLAN, preprocessing.upload(pixels[rows]), [str(row) for row in rows], np.full(len(rows), copy)
            )
            found.append(
                network.embeddings(
                    preprocessing.inputs(batch), bfloat16=copy > 0 and has_bfloat16(preprocessing.device)
                )
            )
    return torch.cat(found).unflatten(0, (copies, len(pixels)))


def cached_loop(pixels, labels, tasks):
    """Each task's losses, and its probabilities for the held-out samples."""
    model = FineTuned.untrained(PLAN, pretrained_for(PLAN, None))
    most = max(copies_of(PLAN, task.train[labels[task.train] == label]) for task in tasks for label in (0, 1))
    features, found = features_of(model, pixels, most), {}
    truth = torch.from_numpy(labels).to(features.device)
    for task in tasks:
        torch.manual_seed(task.seed)
        head, random = (
            torch.nn.Linear(features.shape[-1], 2).to(features.device),
            np.random.default_rng(task.seed),
        )
        optimiser, losses = torch.optim.SGD(head.parameters(), PLAN.rate, MOMENTUM), []
        for _ in range(PLAN.epochs):
            total = 0
            for rows, copies in epoch(PLAN, task.train, labels, random):
                loss = cross_entropy(head(features[copies, rows]), truth[rows])
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                total += loss.detach() * len(rows)
            losses.append(float(total) / (2 * PLAN.per_class))
        found[task] = losses, head(features[0, task.test]).softmax(1).numpy(force=True)
    return found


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
    outcomes, ours = timed_warm(lambda: trained(Trainer, PLAN, data, tasks))
    curves = {task: [point.train_loss for point in one.curve] for task, one in outcomes.items()}
    assert all(len(curve) == PLAN.epochs for curve in curves.values())
    losses, took = timed_warm(lambda: plain_loop(model, pixels, data.labels, tasks[0], epochs))
    np.testing.assert_allclose(curves[tasks[0]][:epochs], losses, rtol=0.02)
    theirs, cached = timed_warm(lambda: cached_loop(pixels, data.labels, tasks))
    for task, (losses, probabilities) in theirs.items():
        np.testing.assert_allclose(curves[task], losses, rtol=0.02)
        np.testing.assert_allclose(outcomes[task].test, probabilities, atol=0.02)
    baseline = took / epochs * PLAN.epochs * PATIENTS
    figures = {"ours_s": ours, "baseline_s": baseline, "ratio": baseline / ours}
    figures |= {"cached_s": cached, "ratio_cached": cached / ours}
    print(
        json.dumps(
            {"device": describe_device(choose_device())} | {k: round(v, 2) for k, v in figures.items()}
        )
    )


if __name__ == "__main__":
    main()
