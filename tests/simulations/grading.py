"""Weighted kappa against the reference grade: a model against a rater or the panel, and help against none."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import ndtr

from raters.stats import AIDED, UNAIDED, Kind, Rating, RatingsTable, Sitting, Unit
from raters.stats.jackknife import KAPPA
from raters.stats.multi_reader import between_conditions, model_against_panel
from raters.stats.pairs import compare_pairs
from tests.simulations.situations import Situation, Target, covers
from tests.simulations.verdicts import judged

WHAT = "weighted kappa"
FIVE, THREE, RARE = (-0.6, 0, 0.6, 1.2), (-0.4, 0.6), (0, 0.8, 1.4, 1.9)  # where the next grade starts


@cache
def kappas_by_noise(steps):
    """Exact, for a severity that is standard normal and is seen through normal noise."""
    noise, severity = np.geomspace(4, 0.02, 120), np.arange(-5, 5, 0.004) + 0.002
    mean = partial(np.average, weights=np.exp(-(severity**2) / 2), axis=-1)
    truth = np.digitize(severity, steps)
    above = [ndtr((severity - one) / noise[:, np.newaxis]) for one in steps]
    given, squared = sum(above), sum((2 * place + 1) * one for place, one in enumerate(above))
    product = mean(truth) * mean(given)
    return 2 * (mean(truth * given) - product) / (mean(truth**2) + mean(squared) - 2 * product), noise


@dataclass(frozen=True)
class Design:
    """`model` and `rater` are true kappas. Raters vary around theirs, and all share 30% of their noise."""

    patients: int
    model: float
    rater: float
    raters: int = 5
    rater_sd: float = 0
    units_each: int = 1
    steps: tuple = FIVE

    def table(self, rng, aided_gain=None):
        patient = np.arange(self.patients * self.units_each) // self.units_each
        severity, look = (
            0.8 * rng.normal(size=self.patients)[patient] + 0.6 * rng.normal(size=len(patient)) for _ in "ab"
        )

        def reads(name, kappa, condition=UNAIDED):
            error = np.sqrt(0.3) * look + np.sqrt(0.7) * rng.normal(size=len(patient))
            seen = severity + np.interp(kappa, *kappas_by_noise(self.steps)) * error
            grades = np.digitize(seen, self.steps).tolist()
            return [Rating(str(n), name, str(one), condition=condition) for n, one in enumerate(grades)]

        most, kinds, rows = 2.5 * self.rater_sd, {"model": Kind.MODEL}, reads("model", self.model)
        for number, own in enumerate(np.clip(rng.normal(0, self.rater_sd, self.raters), -most, most)):
            kinds[name := f"rater {number}"] = Kind.HUMAN
            rows += reads(name, self.rater + own)
            if aided_gain is not None:
                rows += reads(name, self.rater + own + aided_gain, AIDED)
        units = [
            Unit(str(n), str(n), str(patient[n]), reference=str(one))
            for n, one in enumerate(np.digitize(severity, self.steps))
        ]
        scale = [str(grade) for grade in range(len(self.steps) + 1)]
        return RatingsTable(units, kinds, rows, scale, scale[1:])


def against_panel(design, rng):
    contrast = model_against_panel(design.table(rng).panel(), 0, KAPPA)
    return judged(contrast, WHAT, round(design.model - design.rater, 6)) | {
        ("the model's own", Target.COVERS): covers(contrast.first, design.model),
        ("raters' mean", Target.COVERS): covers(contrast.second, design.rater),
    }


def against_one(design, rng):
    [pair] = compare_pairs(design.table(rng).panel(), [(0, 1)])
    found = pair.differences[KAPPA]
    return {
        (WHAT, Target.COVERS): covers(found.estimate, 0),
        (WHAT, Target.FALSE_BETTER): (found.estimate.low or 0) > 0,
        ("by its p", Target.FALSE_BETTER): found.p is not None
        and found.p < 0.05
        and found.estimate.value > 0,
    }


def aided(design, gain, rng):
    table = design.table(rng, aided_gain=gain)
    return judged(between_conditions(table.panel(Sitting(condition=AIDED)), table.panel(), KAPPA), WHAT, gain)


def graded(title, study, *arguments):
    return Situation(f"Grades: {title}", partial(study, *arguments))


SITUATIONS = [
    graded("one rater, kappa 0.65, 40 cases", against_one, Design(40, 0.65, 0.65, 1)),
    graded("five unequal raters, kappa 0.65, 100 cases", against_panel, Design(100, 0.65, 0.65, 5, 0.08)),
    graded(
        "three unequal raters, three grades, 60 cases", against_panel, Design(60, 0.5, 0.5, 3, 0.08, 1, THREE)
    ),
    graded("two raters, 0.85 against 0.92, 31 cases", against_panel, Design(31, 0.85, 0.92, 2)),
    graded("rare high grades, 30 patients × 4", against_panel, Design(30, 0.65, 0.65, 5, 0.05, 4, RARE)),
    graded("a true gap, 0.80 against 0.60, 120 cases", against_panel, Design(120, 0.8, 0.6, 5, 0.05)),
    graded("five unequal raters, useless help, 60 cases", aided, Design(60, 0.65, 0.65, 5, 0.08), 0),
]
