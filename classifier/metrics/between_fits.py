"""Held-out scores come from other fits than the final refit, and that adds to their variance."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Indices
from classifier.metrics.estimate import Estimate

REFIT = 0  # in place of a fold's number


@dataclass(frozen=True)
class FoldFit:
    """The fit that scored a held-out unit."""

    number: int  # from 1
    trained_on: int  # patients
    comparable: bool = True  # with the other folds' scores. Each site has an offset of its own.


@dataclass(frozen=True, eq=False)
class Folds:
    """For each unit, the fold whose fit scored it, and how many patients that fit learnt from."""

    numbers: Indices
    trained_on: Indices
    comparable: bool

    @classmethod
    def of(cls, fits: Iterable[FoldFit | None]) -> Self:
        """None stands for a model that is judged as it is, such as the final refit on a locked patient."""
        each = list(fits)
        return cls(
            np.array([one.number if one else REFIT for one in each], dtype=np.intp),
            np.array([one.trained_on if one else 0 for one in each], dtype=np.intp),
            all(one.comparable for one in each if one),
        )

    def among(self, chosen: Flags | Indices) -> "Folds":
        return Folds(self.numbers[chosen], self.trained_on[chosen], self.comparable)

    @property
    def strata(self) -> Indices:
        """Equal for the units whose scores can be ranked together."""
        return np.zeros_like(self.numbers) if self.comparable else self.numbers

    def groups(self) -> list[Flags]:
        """The sets of units whose scores can be ranked together."""
        if self.comparable:
            return [np.ones(len(self.numbers), dtype=bool)]
        return [self.numbers == number for number in np.unique(self.numbers)]

    def variance_factor(self, patients: ArrayLike) -> float:
        """Nadeau and Bengio's 1 + tested / trained: 2.25 for all of five folds, and less for a subset."""
        _, first = np.unique(np.asarray(patients), return_index=True)
        trained_on = self.trained_on[first][self.numbers[first] != REFIT]
        # The fits' errors add up, as their patients overlap. The refit's own units only dilute them.
        return 1 + float(np.sum(trained_on**-0.5)) ** 2 / max(len(first), 1)


def with_variance_between_fits(
    estimate: Estimate, factor: float, bounds: tuple[float, float] = (0, 1)
) -> Estimate:
    """Each limit moves away from the value as the standard error grows."""
    if not estimate.defined or factor == 1:
        return estimate
    (value, low, high), stretch = estimate.numbers, math.sqrt(factor)
    return replace(
        estimate,
        low=max(value - stretch * (value - low), bounds[0]),
        high=min(value + stretch * (high - value), bounds[1]),
        method=f"{estimate.method}, with the variance between fits",
    )
