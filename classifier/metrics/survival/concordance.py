"""Harrell's C: of two units, how often the one whose event came first had the higher score.

The value and the standard error are those of R's `concordance`. A competing event ends a unit's follow-up.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Floats
from classifier.metrics.auc_score_interval import score_limits
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import t95
from classifier.metrics.survival.pairs import count_pairs
from classifier.metrics.survival.times import Times
from oralsite.translation import gettext_noop

NO_PAIRS = gettext_noop("It needs a case with the event, and another that was followed for longer.")
ONE_EVENT = gettext_noop("It needs two patients with the event.")
NO_SPREAD = gettext_noop("The two rank the cases alike, which gives no interval.")
METHOD = "Infinitesimal jackknife by patient"


@dataclass(frozen=True, eq=False)
class Concordance:
    """A C, a difference of two, or a mean of such, with what its interval needs. Arrays are by patient.

    `pulls` are how far each moves the value. `weights` are their shares of the pairs as the earlier unit.
    `leverage` is their share as the earlier less that as the later, and `places` where the score ranks them.
    """

    value: float
    pulls: Floats
    weights: Floats
    leverage: Floats
    places: Floats
    patients: int

    @classmethod
    def of(
        cls, times: Times, scores: ArrayLike, clusters: Clusters, strata: ArrayLike | None = None
    ) -> Self | None:
        """None where no two units can be compared. With `strata`, pairs are made only within each."""
        risk = np.asarray(scores, dtype=float)
        groups = np.unique(np.zeros(len(risk)) if strata is None else strata, return_inverse=True)[1]
        pairs = count_pairs(times, risk, groups)
        if not (total := int(pairs.earlier.sum())):
            return None
        value = float(pairs.right.sum()) / 2 / total
        ordered = np.sort(risk)
        places = (np.searchsorted(ordered, risk) + np.searchsorted(ordered, risk, "right")) / len(risk) / 2
        return cls(
            value,
            clusters.sums(pairs.right - value * (pairs.earlier + pairs.later)) / total,
            clusters.sums(pairs.earlier / total),
            clusters.sums((pairs.earlier - pairs.later) / total),
            clusters.sums(places - 0.5) / np.maximum(clusters.sizes, 1),
            clusters.patients,
        )

    @classmethod
    def mean(cls, each: Sequence[Self]) -> Self:
        arrays = np.mean([[one.pulls, one.weights, one.leverage, one.places] for one in each], axis=0)
        pulls, weights, leverage, places = arrays
        value = float(np.mean([one.value for one in each]))
        return cls(value, pulls, weights, leverage, places, max(one.patients for one in each))

    @property
    def error(self) -> float:
        return math.hypot(*self.pulls)

    @property
    def degrees_of_freedom(self) -> float:
        """How many equally telling patients with the event the figure rests on (Kish)."""
        return max(1 / float(self.weights @ self.weights), 2)

    def by_chance(self, places: Floats) -> float:
        """The standard error if the patients' places in the ranking were dealt at random."""
        return math.sqrt(float(self.leverage @ self.leverage * (places @ places)) / max(self.patients - 1, 1))

    def estimate(self, n: int) -> Estimate:
        if np.count_nonzero(self.weights) < 2:
            return Estimate.undefined(ONE_EVENT, n)
        # With few events the standard error is often far too small, and it is zero for a perfect ranking.
        chance = self.by_chance(self.places)
        floor, ceiling = score_limits(self.value, lambda at: chance**2 * _shrinkage(at))
        if 0 < self.value < 1:
            half = t95(self.degrees_of_freedom) * self.error / (self.value * (1 - self.value))
            low, high = scipy.special.expit(scipy.special.logit(self.value) + np.array([-half, half]))
            floor, ceiling = min(floor, low), max(ceiling, high)
        method = f"{METHOD}, on the logit, widened to a score interval"
        return Estimate.around(self.value, floor, ceiling, n=n, method=method, se=self.error)

    def less(self, other: Self, n: int) -> tuple[Estimate, float | None]:
        """The difference on the same units, and a p that agrees with its interval."""
        if np.count_nonzero(self.weights) < 2:
            return Estimate.undefined(ONE_EVENT, n), None
        value, error = self.value - other.value, math.hypot(*self.pulls - other.pulls)
        # A few events may all be ranked alike by the two, though the other cases show that they differ.
        chance = self.by_chance(self.places - other.places)
        unsure = max(error, chance * math.sqrt(_shrinkage((self.value + other.value) / 2)))
        if unsure < 1e-9:
            return Estimate.undefined(NO_SPREAD, n), None
        df = self.degrees_of_freedom
        low, high = np.clip([value - t95(df) * unsure, value + t95(df) * unsure], -1, 1)
        found = Estimate.around(value, low, high, n=n, method=f"{METHOD}, paired", se=error)
        return found, 2 * float(scipy.special.stdtr(df, -abs(value) / unsure))


def concordance(
    times: Times, scores: ArrayLike, clusters: Clusters, strata: ArrayLike | None = None
) -> Estimate:
    """A higher score stands for a higher risk."""
    found = Concordance.of(times, scores, clusters, strata)
    return found.estimate(len(times)) if found else Estimate.undefined(NO_PAIRS, len(times))


def concordance_difference(
    times: Times, first: ArrayLike, second: ArrayLike, clusters: Clusters, strata: ArrayLike | None = None
) -> tuple[Estimate, float | None]:
    """The first score's C less the second's on the same units, and its p."""
    one, other = (Concordance.of(times, scores, clusters, strata) for scores in (first, second))
    if one is None or other is None:
        return Estimate.undefined(NO_PAIRS, len(times)), None
    return one.less(other, len(times))


def _shrinkage(c: float) -> float:
    """The variance at a true C as a share of that at one half, in the shape of Hanley and McNeil's."""
    return 6 * c * (1 - c) * ((1 - c) / (2 - c) + c / (1 + c))
