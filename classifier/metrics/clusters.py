"""Units grouped by patient. Patients are independent of each other; one patient's units are not."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.quantiles import t95


@dataclass(frozen=True, eq=False)
class Clusters:
    """For each unit, the index of its patient among `slots` patients."""

    index: Indices
    slots: int

    @classmethod
    def of(cls, patients: ArrayLike) -> Self:
        names, index = np.unique(np.asarray(patients), return_inverse=True)
        return cls(index, len(names))

    def among(self, chosen: Flags) -> "Clusters":
        """The chosen units only. Every patient keeps a slot, so that the sums of two subsets line up."""
        return Clusters(self.index[chosen], self.slots)

    def sums(self, values: Flags | Floats) -> Floats:
        return np.bincount(self.index, weights=values, minlength=self.slots).astype(float)

    @cached_property
    def sizes(self) -> Floats:
        return self.sums(np.ones(self.units))

    @property
    def units(self) -> int:
        return len(self.index)

    @property
    def patients(self) -> int:
        return int(np.count_nonzero(self.sizes))

    def residuals(self, values: Flags | Floats) -> Floats:
        """How far each patient pulls the mean of the values."""
        return self.sums(values - values.mean()) / self.units

    def variance_of_mean(self, values: Flags | Floats) -> float:
        """The sandwich estimate, for two patients or more. With one unit each it is the usual s² / n."""
        return float(np.sum(self.residuals(values) ** 2)) * self.patients / (self.patients - 1)

    def effective_n(self, values: Flags | Floats) -> float:
        """How many independent units would tell as much about the mean of the values."""
        if self.patients == self.units:
            return self.units
        # Kish's size for a patient's units being copies of each other: the worst that clustering can do.
        worst = self.units**2 / float(np.sum(self.sizes**2))
        if self.patients == 1 or np.ptp(values.astype(float)) == 0:
            return worst
        variance = self.variance_of_mean(values)
        measured = float(values.var(ddof=1)) / variance if variance else self.units
        # Korn and Graubard's factor: a variance measured on few patients is itself unsure.
        caution = (t95(self.units - 1) / t95(self.patients - 1)) ** 2
        return max(worst, min(measured, self.units) * caution)
