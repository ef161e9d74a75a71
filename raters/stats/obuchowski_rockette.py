"""Obuchowski and Rockette's analysis with Hillis' degrees of freedom: readers and cases are both random.

Covariances come from leaving out one patient at a time. Two readers who share no patient have none, so
averaging over all pairs of readers gives the form for incomplete designs too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, fdtrc, logit, stdtr

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.quantiles import Z95, t95
from raters.stats.jackknife import Jackknifed, pulls_of

UNLIMITED_DF = 1e9
FEWEST_READERS = 5
SKEWED_FROM = 0.2  # the readers' half-width, as a share of the way from their mean to 100%


@dataclass(frozen=True)
class TStatistic:
    """Of the variance, `of_readers` is measured on the readers, with `readers_df`, and the rest on cases."""

    value: float
    of_readers: float
    of_cases: float
    readers_df: int

    @property
    def error(self) -> float:
        variance = self.of_readers + self.of_cases
        return math.sqrt(variance) if variance > 1e-18 else 0.0

    @property
    def df(self) -> float:
        return min(self.readers_df * (self.error**2 / max(self.of_readers, 1e-18)) ** 2, UNLIMITED_DF)

    @property
    def limits(self) -> tuple[float, float]:
        half = t95(self.df) * self.error
        return self.value - half, self.value + half

    @property
    def cautious_half(self) -> float:
        """A few readers who happen to score alike get Hillis' degrees of freedom far too high.

        For them, Banerjee's half-width gives each part of the variance its own quantile.
        """
        if self.readers_df + 1 >= FEWEST_READERS:
            return 0
        return math.sqrt(t95(self.readers_df) ** 2 * self.of_readers + Z95**2 * self.of_cases)

    @property
    def weak_tail(self) -> float:
        """For a mean near 100%: the doubt, to be added in squares, that a few readers miss the weak ones.

        Readers can lie far below such a mean but not far above, so their limit is taken on the logit.
        """
        half, room = t95(self.readers_df) * math.sqrt(self.of_readers), 1 - self.value
        if self.value <= 0.5 or half <= SKEWED_FROM * room:
            return 0
        reach = self.value - float(expit(logit(self.value) - half / (self.value * room)))
        return math.sqrt(max(reach**2 - half**2, 0))

    @property
    def p(self) -> float:
        return 2 * float(stdtr(self.df, -abs(self.value) / self.error))


class Analysis:
    """Of `figures[condition][reader]`, for two readers or more. `patients` marks the slots in use."""

    def __init__(self, figures: Sequence[Sequence[Jackknifed]], patients: Flags) -> None:
        self.values = np.array([[one.value for one in each] for each in figures])
        self._pulls = np.array([pulls_of(each, patients) for each in figures])
        self.conditions, self.readers = self.values.shape

    def mean(self, condition: int) -> TStatistic:
        values = self.values[condition]
        between = self._between_readers(self._pulls[condition])
        return self._statistic(values.mean(), values.var(ddof=1), between, self.readers - 1)

    def difference(self, first: int, second: int) -> TStatistic:
        interaction, shared, df = self._error()
        gap = self.values[first].mean() - self.values[second].mean()
        return self._statistic(gap, 2 * interaction, 2 * shared, df)

    def p_of_any_difference(self) -> float | None:
        found = self._statistic(0, *self._error())
        if not found.error:
            return None
        ratio = self.values.mean(axis=1).var(ddof=1) / found.error**2
        return float(fdtrc(self.conditions - 1, found.df, ratio))

    def _error(self) -> tuple[float, float, int]:
        centred = self.values - self.values.mean(axis=0)
        df = (self.conditions - 1) * (self.readers - 1)
        interaction = np.sum((centred - centred.mean(axis=1, keepdims=True)) ** 2) / df
        # Centring over conditions leaves Cov2 − Cov3.
        shared = sum(self._between_readers(pulls) for pulls in self._pulls - self._pulls.mean(axis=0))
        return interaction, shared / (self.conditions - 1), df

    def _between_readers(self, pulls: Floats) -> float:
        """The mean covariance of two different readers."""
        return float(np.sum(pulls.sum(axis=0) ** 2) - np.sum(pulls**2)) / (self.readers * (self.readers - 1))

    def _statistic(self, value: float, mean_square: float, covariance: float, df: int) -> TStatistic:
        return TStatistic(float(value), float(mean_square) / self.readers, max(covariance, 0), df)
