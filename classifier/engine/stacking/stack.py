"""One fitted regression on some of the parts. All that it needs of the data is learnt in its own fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from classifier.engine.stacking.regression import Cox, logistic
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.clusters import Clusters
from classifier.metrics.survival.times import Times

HAZARD_STEPS = 100  # up to the horizon


class Diagnosis(NamedTuple):
    positive: Flags

    def among(self, chosen: Flags | Indices) -> "Diagnosis":
        return Diagnosis(self.positive[chosen])


class Risk(NamedTuple):
    times: Times
    horizon: float

    def among(self, chosen: Flags | Indices) -> "Risk":
        return Risk(self.times.among(chosen), self.horizon)


Target = Diagnosis | Risk


@dataclass(frozen=True)
class Stack:
    """Each list but the hazards has an entry for every column, in the column's own unit.

    A column that it does not use has a coefficient of 0. A lacking value counts as the mean.
    """

    means: list[float]
    spreads: list[float]
    coefficients: list[float]
    errors: list[float]
    intercept: float | None = None
    hazard: list[float] | None = None  # cumulative, of a case at the means
    death_coefficients: list[float] | None = None
    death_hazard: list[float] | None = None

    def pushes(self, x: Floats) -> Floats:
        """How far each column moves each case's log odds or log hazard from that of a case at the means."""
        return np.nan_to_num(x - self.means) * self.coefficients

    def scores(self, x: Floats) -> Floats:
        """The probability of a positive diagnosis, or the cumulative incidence by the horizon."""
        linear = self.pushes(x).sum(axis=1)
        if self.intercept is not None:
            return scipy.special.expit(self.intercept + linear)
        dying = np.nan_to_num(x - self.means) @ np.array(self.death_coefficients)
        event, death = (
            np.outer(np.exp(one.clip(-50, 50)), np.diff(np.array(hazard), prepend=0))
            for one, hazard in ((linear, self.hazard), (dying, self.death_hazard))
        )
        either = event + death
        free = np.exp(either - np.cumsum(either, axis=1))
        return np.sum(free * event * scipy.special.exprel(-either), axis=1).clip(0, 1)


def fit_stack(x: Floats, target: Target, clusters: Clusters, *, used: Flags, is_number: Flags) -> Stack:
    """The penalty weighs a number by its SD, and a level of a choice as it is."""
    known = np.maximum((~np.isnan(x)).sum(axis=0), 1)
    means = np.nansum(x, axis=0) / known
    centred = np.nan_to_num(x - means)
    spreads = np.sqrt((centred**2).sum(axis=0) / known)
    used = used & (spreads > 1e-9 * np.abs(means))
    units = np.where(is_number, spreads, 1)[used]
    scaled = centred[:, used] / units

    def in_own_units(values: Floats) -> list[float]:
        every = np.zeros(x.shape[1])
        every[used] = values[: used.sum()] / units
        return every.tolist()

    if isinstance(target, Diagnosis):
        found = logistic(scaled, target.positive)
        own = (in_own_units(found.coefficients), in_own_units(found.errors(clusters)))
        return Stack(means.tolist(), spreads.tolist(), *own, intercept=float(found.coefficients[-1]))
    times, steps = target.times, np.linspace(0, target.horizon, HAZARD_STEPS + 1)[1:]
    event, death = Cox(scaled, times.time, times.event), Cox(scaled, times.time, times.competing)
    found, dying = event.fit(), death.fit()
    return Stack(
        means.tolist(),
        spreads.tolist(),
        in_own_units(found.coefficients),
        in_own_units(found.errors(clusters)),
        hazard=event.baseline(found.coefficients, steps).tolist(),
        death_coefficients=in_own_units(dying.coefficients),
        death_hazard=death.baseline(dying.coefficients, steps).tolist(),
    )
