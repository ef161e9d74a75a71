"""The texture recipe: the probe's regression on histograms of local binary patterns. It needs no torch."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from classifier.engine.arrays import Features, Pixels
from classifier.engine.feeding import read_ahead
from classifier.engine.linear.head import LinearHead
from classifier.engine.linear.regression import probe_outcome
from classifier.engine.texture import patterns
from classifier.engine.texture.patterns import Coder, Codes, coded
from classifier.engine.training import (
    BaseTrainer,
    Evidence,
    Explained,
    Model,
    Outcome,
    Probabilities,
    Task,
    Watcher,
    read_each,
)
from classifier.plans.recipes import Plan
from oralsite.translation import gettext as _

FEATURES_SHARE = 0.5
MAP_CELLS = 8  # a side. Smaller cells hold too few coarse patterns to show more than noise.
FEATURE_WIDTH = sum(one.bins for coders in patterns.CODERS for one in coders)

Layers = Sequence[tuple[Coder, Codes]]


def histograms(layers: Layers) -> Features:
    """The root of the share of pixels with each code: rare codes then vary as little as common ones."""
    shares = [np.bincount(codes.ravel(), minlength=coder.bins) / codes.size for coder, codes in layers]
    return np.sqrt(np.concatenate(shares, dtype=np.float32))


def contributions(head: LinearHead, layers: Layers) -> Evidence:
    """Exact: a code's term is shared among its pixels, so the map's mean is the sample's logits."""
    if isinstance(head.bias, np.ndarray):
        of_grades = map(LinearHead, head.weights.T, head.bias)
        return np.stack([contributions(one, layers) for one in of_grades], axis=-1)
    side = min(MAP_CELLS, *layers[-1][1].shape)
    roots = histograms(layers)
    by_pixel = head.weights / np.where(roots > 0, roots, 1)
    weights = np.split(by_pixel, np.cumsum([coder.bins for coder, _ in layers[:-1]]))
    cells = [
        cv2.resize(of_code[codes], (side, side), interpolation=cv2.INTER_AREA)
        for of_code, (_, codes) in zip(weights, layers, strict=True)
    ]
    return (np.sum(cells, axis=0) + head.bias).astype(np.float32)


class Trainer(BaseTrainer):
    def train(self, tasks: Sequence[Task], watcher: Watcher) -> Iterator[Outcome]:
        self.facts = {"device": f"CPU, {platform.machine()}"}
        sources = self.examples.sources
        features = np.empty((len(sources), FEATURE_WIDTH), np.float32)
        for row, found in enumerate(read_each(sources, lambda sample: histograms(coded(sample)))):
            watcher.progress(
                FEATURES_SHARE * row / len(sources),
                _("Sample %(number)d of %(total)d") % {"number": row + 1, "total": len(sources)},
            )
            features[row] = found
        for done, task in enumerate(tasks):
            watcher.fitting(done, len(tasks), after=FEATURES_SHARE)
            yield probe_outcome(
                task,
                features,
                self.examples.labels,
                lambda head, row: contributions(head, coded(sources[row].read())),
                ordered=self.ordered,
            )


@dataclass(frozen=True)
class Texture(Model):
    head: LinearHead

    @property
    def parameters(self) -> int:
        return self.head.size

    def flops(self, sample: Pixels) -> int:
        counting = sum(codes.size + 2 * coder.bins for coder, codes in coded(sample))
        return patterns.operations(sample) + counting + 2 * self.head.weights.size

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        for layers in _coded_ahead(samples):
            yield Explained(self.head.probabilities(histograms(layers)), contributions(self.head, layers))

    def probabilities(self, samples: Iterable[Pixels]) -> Probabilities:
        return np.array([self.head.probabilities(histograms(one)) for one in _coded_ahead(samples)])


def _coded_ahead(samples: Iterable[Pixels]) -> Iterator[Layers]:
    return read_ahead(partial(coded, sample) for sample in samples)


def load(plan: Plan, weights: bytes, weights_folder: Path | None) -> Texture:
    return Texture(LinearHead.from_bytes(weights))
