"""Bags of made-up features: tiles of a few kinds of tissue, a tint for each slide, and a planted disease."""

import numpy as np

from classifier.engine.bags import Bag, Block
from classifier.engine.recipes import trainer_for
from classifier.engine.training import Examples, Folders, Keep, Task, Watcher
from classifier.plans.recipes import Plan

WIDTH, COLUMNS = 24, 10
TISSUES, DISEASES = np.random.default_rng(0).normal(size=(2, 5, WIDTH))


def bag_of(features, block=64):
    places = np.stack(np.divmod(np.arange(len(features)), COLUMNS), axis=1)
    blocks = [
        Block(places[start : start + block], features[start : start + block].astype(np.float16))
        for start in range(0, len(features), block)
    ]
    return Bag((places[-1, 0] + 2, COLUMNS), len(features), lambda: iter(blocks))


def features_of(random, label, tiles=200, focus=4, strength=1.5):
    """The focus is the first tiles."""
    features = TISSUES[random.integers(5, size=tiles)] + random.normal(size=(tiles, WIDTH))
    features[:focus] += strength * DISEASES[:label].sum(axis=0)
    return features + 3 + random.normal(scale=0.1, size=WIDTH)


def slides(labels, seed=0, positive=(False, True), patients=None, **options):
    random = np.random.default_rng(seed)
    bags = [bag_of(features_of(random, label, **options)) for label in labels]
    patients = np.arange(len(labels)) if patients is None else np.array(patients)
    return Examples([], np.array(labels), patients, len(positive), positive, bags)


def task(train, test=(), keep=Keep.FOLD):
    return Task(np.array(train, np.intp), np.empty(0, np.intp), np.array(test, np.intp), 0, keep)


def trained(examples, *tasks, watcher=None, **options):
    trainer = trainer_for(Plan().with_options(recipe="slide", **options), examples, Folders(None))
    return list(trainer.train(tasks, watcher or Watcher()))
