"""Obuchowski and Rockette's analysis with Hillis' degrees of freedom: readers and cases are both random.

Covariances come from leaving out one patient at a time. Two readers who share no patient have none, so
averaging over all pairs of readers gives the form for incomplete designs too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.quantiles import t95
from raters.stats.jackknife import Jackknifed

UNLIMITED_DF = 1e9


@dataclass(frozen=True)
class TStatistic:
    value: float
    error: float
    df: float

    @property
    def limits(self) -> tuple[float, float]:
        half = t95(self.df) * self.error
        return self.value - half, self.value + half

    @property
    def p(self) -> float:
        return 2 * float(stdtr(self.df, -abs(self.value) / self.error))


class Analysis:
    """Of `figures[condition][reader]`, for two readers or more. `patients` marks the slots in use."""

    def __init__(self, figures: Sequence[Sequence[Jackknifed]], patients: Flags) -> None:
        self.values = np.array([[one.value for one in each] for each in figures])
        without = np.array([[one.without[patients] for one in each] for each in figures])
        count = without.shape[-1]
        self._pulls = (without - without.mean(axis=-1, keepdims=True)) * math.sqrt((count - 1) / count)
        self.conditions, self.readers = self.values.shape

    def mean(self, condition: int) -> TStatistic:
        values = self.values[condition]
        between = self._between_readers(self._pulls[condition])
        variance, df = self._variance(values.var(ddof=1), between, self.readers - 1)
        return TStatistic(values.mean(), math.sqrt(variance), df)

    def difference(self, first: int, second: int) -> TStatistic:
        variance, df = self._error()
        return TStatistic(self.values[first].mean() - self.values[second].mean(), math.sqrt(2 * variance), df)

    def p_of_any_difference(self) -> float | None:
        variance, df = self._error()
        if not variance:
            return None
        return float(fdtrc(self.conditions - 1, df, self.values.mean(axis=1).var(ddof=1) / variance))

    def _error(self) -> tuple[float, float]:
        centred = self.values - self.values.mean(axis=0)
        df = (self.conditions - 1) * (self.readers - 1)
        interaction = np.sum((centred - centred.mean(axis=1, keepdims=True)) ** 2) / df
        # Centring over conditions leaves Cov2 − Cov3.
        shared = sum(self._between_readers(pulls) for pulls in self._pulls - self._pulls.mean(axis=0))
        return self._variance(interaction, shared / (self.conditions - 1), df)

    def _between_readers(self, pulls: Floats) -> float:
        """The mean covariance of two different readers."""
        return float(np.sum(pulls.sum(axis=0) ** 2) - np.sum(pulls**2)) / (self.readers * (self.readers - 1))

    def _variance(self, mean_square: float, covariance: float, df: int) -> tuple[float, float]:
        total = mean_square + self.readers * max(covariance, 0)
        if total < 1e-18:
            return 0.0, df
        return total / self.readers, min(df * (total / max(mean_square, 1e-18)) ** 2, UNLIMITED_DF)
