"""Limits that stay honest near 100%, where a variance that is measured on the cases shrinks to nothing.

Each side gets a score interval, and their difference gets Zou and Donner's MOVER.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from classifier.metrics import Estimate, weighted_kappa
from classifier.metrics.agreement.linearised import fisher_limits
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.auc_score_interval import auc_score_limits
from classifier.metrics.clusters import Clusters
from classifier.metrics.wilson import wilson
from raters.stats.jackknife import KAPPA, Jackknifed, jackknife, pulls_of

# With more misplaced patients than this, the usual limits of an AUC from three steps or more hold.
FEW_MISPLACED = 5


@dataclass(frozen=True, eq=False)
class Meeting:
    """One rater's units with a standard, and `answers[side]` on them, both as `jackknife` takes them."""

    truth: Indices
    answers: Floats
    clusters: Clusters
    grades: int = 2  # on the scale, for KAPPA
    _figures: dict[str, list[Jackknifed]] = field(default_factory=dict, init=False)

    def figures(self, measure: str) -> list[Jackknifed]:
        """By side. Empty where there are too few patients."""
        if measure not in self._figures:
            found = (jackknife(measure, self.truth, one, self.clusters) for one in self.answers)
            self._figures[measure] = [one for one in found if one]
        return self._figures[measure]


@dataclass(frozen=True)
class Reach:
    """How far the limits lie below and above a value."""

    below: float = 0
    above: float = 0

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        value, low, high = estimate.numbers
        return cls(value - low, high - value)


@dataclass(frozen=True)
class Reaches:
    first: Reach
    second: Reach
    difference: Reach


def score_reaches(meetings: Sequence[Meeting], measure: str) -> Reaches:
    """Of two sides' means over these raters, who are taken as fixed."""
    if measure == "auc" and all(len(np.unique(side)) <= 2 for one in meetings for side in one.answers):
        # With two steps, the AUC is the balanced accuracy.
        calls = [
            Meeting(one.truth, 1.0 * (one.answers > one.answers.min(axis=1, keepdims=True)), one.clusters)
            for one in meetings
        ]
        return score_reaches(calls, "balanced_accuracy")
    if measure == "balanced_accuracy":
        halves = (vars(score_reaches(meetings, one)).values() for one in ("sensitivity", "specificity"))
        return Reaches(
            *(
                Reach(math.hypot(one.below, other.below) / 2, math.hypot(one.above, other.above) / 2)
                for one, other in zip(*halves, strict=True)
            )
        )
    sides = list(zip(*(one.figures(measure) for one in meetings), strict=True))
    if measure == KAPPA:
        return _kappa_reaches(meetings, sides)
    patients = [np.any([one.clusters.sums(one.truth == side) for one in meetings], axis=0) for side in (1, 0)]
    counted = {"sensitivity": patients[0], "specificity": patients[1]}.get(measure, patients[0] | patients[1])
    pulls = [pulls_of(side, counted) for side in sides]
    values = [float(np.mean([one.value for one in side])) for side in sides]
    if measure != "auc":
        first, second = (_wilson_reach(*side) for side in zip(values, pulls, strict=True))
    elif min(map(np.sum, patients)) * (1 - max(values)) < FEW_MISPLACED:
        first, second = (_newcombe_reach(*side, patients) for side in zip(values, pulls, strict=True))
    else:
        first = second = Reach()
    return Reaches(first, second, _mover(first, second, *(one.mean(axis=0) for one in pulls)))


def _kappa_reaches(meetings: Sequence[Meeting], sides: Sequence[Sequence[Jackknifed]]) -> Reaches:
    patients = np.any([one.clusters.sizes for one in meetings], axis=0)
    pulls = [pulls_of(side, patients).mean(axis=0) for side in sides]

    def reach(side: int) -> Reach:
        value, error = float(np.mean([one.value for one in sides[side]])), float(np.linalg.norm(pulls[side]))
        if error > 1e-9 and abs(value) < 1 - 1e-12:
            low, high = fisher_limits(value, error, int(patients.sum()))
            return Reach(value - low, high - value)
        # Without any spread on these cases, each rater's own interval stands in.
        own = [
            Reach.of(weighted_kappa(one.truth, one.answers[side], one.grades, one.clusters.index))
            for one in meetings
        ]
        return Reach(max(one.below for one in own), max(one.above for one in own))

    first, second = reach(0), reach(1)
    return Reaches(first, second, _mover(first, second, *pulls))


def _wilson_reach(value: float, pulls: Floats) -> Reach:
    variance, patients = float(np.sum(pulls.mean(axis=0) ** 2)), pulls.shape[1]
    # The jackknife divides by n − 1 where a binomial variance divides by n.
    n = value * (1 - value) / variance * patients / (patients - 1) if variance > 1e-18 else patients
    low, high = wilson(value, n)
    return Reach(value - low, high - value)


def _newcombe_reach(value: float, pulls: Floats, patients: Sequence[Flags]) -> Reach:
    of_one, of_mean = float(np.sum(pulls**2)) / len(pulls), float(np.sum(pulls.mean(axis=0) ** 2))
    worth = of_one / of_mean if of_mean > 1e-18 else 1  # in independent raters
    positives, negatives = (worth * float(one.sum()) for one in patients)
    low, high = auc_score_limits(value, positives, negatives)
    return Reach(value - low, high - value)


def _mover(first: Reach, second: Reach, first_pulls: Floats, second_pulls: Floats) -> Reach:
    scale, patients = float(np.linalg.norm(first_pulls) * np.linalg.norm(second_pulls)), len(first_pulls)
    # As in Newcombe's correction for continuity: a few patients can line up perfectly by luck.
    correlation = float(first_pulls @ second_pulls) / scale * (1 - 2 / patients) if scale > 1e-18 else 0

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    return Reach(joined(first.below, second.above), joined(first.above, second.below))
