"""Simulated reader studies, as ratings tables, with the true values behind them.

Everyone sees a unit through its shared ease and their own noise, and calls it by a threshold.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from raters.stats import Call, Kind, Rating, RatingsTable, Unit

STEPS = {2: [0], 3: [0, 1], 5: [-0.8, 0, 0.7, 1.4]}  # where the next grade starts; positive from 0


@dataclass(frozen=True)
class Design:
    """`model` and `rater` are true accuracies. Raters vary around theirs, and lean, with those SDs."""

    patients: int
    model: float
    rater: float
    raters: int = 5
    rater_sd: float = 0
    leaning_sd: float = 0
    probit_sd: float = 0  # in place of rater_sd: a few raters far below the rest
    grades: int = 2
    prevalence: float = 0.5
    shared: float = 0.3  # of the variance in how a unit looks
    units_each: int = 1
    reads: tuple = ()  # how many units the first raters read, where that is not all
    raters_each: int = 0  # where the units are split among the raters
    models: int = 1

    @cached_property
    def patient_of(self):
        return np.arange(self.patients * self.units_each) // self.units_each

    @cached_property
    def truth(self):
        return np.diff(np.floor(np.arange(self.patients + 1) * self.prevalence))[self.patient_of] > 0

    def ease(self, rng):
        of_patient, of_unit = (
            rng.normal(size=self.patients)[self.patient_of],
            rng.normal(size=len(self.truth)),
        )
        return np.sqrt(self.shared) * (0.8 * of_patient + 0.6 * of_unit)

    def seen(self, accuracy, ease, rng):
        noise = np.sqrt(1 - self.shared) * rng.normal(size=len(ease))
        return np.where(self.truth, 1, -1) * (ndtri(accuracy) + ease + noise)

    def abilities(self, rng):
        """Cut off alike on both sides, which keeps their mean."""
        if self.probit_sd:
            return ndtr(
                rng.normal(ndtri(self.rater) * np.hypot(1, self.probit_sd), self.probit_sd, self.raters)
            )
        most = min(2.5 * self.rater_sd, 0.995 - self.rater)
        return self.rater + np.clip(rng.normal(0, self.rater_sd, self.raters), -most, most)

    def reads_of(self, number, accuracy, ease, rng, **sitting):
        seen = self.seen(accuracy, ease, rng) + rng.normal(0, self.leaning_sd)
        units = range(self.reads[number] if number < len(self.reads) else len(seen))
        grades = np.digitize(seen, STEPS[self.grades])
        return [
            Rating(str(unit), f"rater {number}", str(grades[unit]), **sitting)
            for unit in units
            if not self.raters_each or (unit + number) % self.raters < self.raters_each
        ]

    def table(self, rng, aided_gain=None, **more):
        """The models come first. With `aided_gain`, the raters read again, that much better on average."""
        ease, rows = self.ease(rng), []
        for number in range(self.models):
            scores = ndtr(self.seen(self.model, ease, rng)).tolist()
            rows += [Rating(str(n), f"model {number}", Call(one > 0.5), one) for n, one in enumerate(scores)]
        for number, accuracy in enumerate(self.abilities(rng)):
            rows += self.reads_of(number, accuracy, ease, rng)
            if aided_gain is not None:
                rows += self.reads_of(number, accuracy + aided_gain, ease, rng, condition="aided")
        units = [
            Unit(str(n), str(n), str(self.patient_of[n]), reference=Call(bool(one)))
            for n, one in enumerate(self.truth)
        ]
        kinds = {f"model {number}": Kind.MODEL for number in range(self.models)}
        kinds |= {f"rater {number}": Kind.HUMAN for number in range(self.raters)}
        scale = [str(grade) for grade in range(self.grades)]
        return RatingsTable(units, kinds, rows, scale, scale[STEPS[self.grades].index(0) + 1 :], **more)
