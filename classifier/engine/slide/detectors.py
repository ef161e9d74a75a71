"""Detectors learnt from slides' diagnoses alone. Many learn together, so that slides are read seldom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Features
from classifier.engine.bags import Bag
from classifier.engine.slide.background import Background, Survey
from classifier.engine.slide.key_tiles import key_features

ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Lessons:
    """Detectors x slides: those that hold what a detector is to find, and those that do not."""

    holding: NDArray[np.bool_]
    ordinary: NDArray[np.bool_]
    shares: NDArray[np.float64]  # of a slide's tiles, that each detector averages


def learn(
    lessons: Lessons, bags: Sequence[Bag], survey: Survey, advance: Callable[[], object]
) -> tuple[Features, NDArray[np.float32]]:
    """Each round finds every slide's key tiles, and turns the detector to tell the two groups' apart.

    The weights and offsets give 0 for the key tiles of ordinary slides and 1 for the others', on average.
    A detector that lacks one of its groups gives 0 always.
    """
    taught = lessons.holding.any(axis=1, keepdims=True) & lessons.ordinary.any(axis=1, keepdims=True)
    means = np.stack([lessons.holding, lessons.ordinary]).astype(np.float32) * taught
    means /= means.sum(axis=2, keepdims=True).clip(min=1)
    background = Background(survey, lessons.ordinary)
    holding, ordinary = means @ survey.centres.astype(np.float32)
    detectors = background.solve(holding - ordinary)
    for _ in range(ROUNDS):
        keys = np.zeros((2, *detectors.shape), np.float32)
        for slide, bag in enumerate(bags):
            if (learners := means[:, :, slide].any(axis=0)).any():
                found = key_features(bag, detectors[learners], lessons.shares[learners])
                keys[:, learners] += means[:, learners, slide, None] * found
            advance()
        holding, ordinary = keys
        detectors = background.solve(holding - ordinary)
    gaps = (detectors * (holding - ordinary)).sum(axis=1, keepdims=True)
    detectors = np.divide(detectors, gaps, out=np.zeros_like(detectors), where=gaps > 0)
    return detectors, -(detectors * ordinary).sum(axis=1)
