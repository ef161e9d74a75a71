"""How often each 95% interval holds the true value, in simulated studies.

`python -m tests.raters.stats.coverage` prints the table of docs/statistics.md.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import multivariate_normal

from classifier.metrics import figure_of_merit
from raters.stats import Call, Kind, Rating, RatingsTable, Unit, agreement
from raters.stats.multi_reader import model_against_panel
from raters.stats.pairs import compare_pairs
from raters.stats.scoreboard import score

RATERS = 5
RATER_ACCURACY = 0.8
# Shares of the variance in how a unit looks to a reader; the rest is that reader's own noise.
PATIENT, UNIT = 0.4, 0.2


@dataclass(frozen=True)
class Design:
    patients: int
    units_each: int
    sensitivity: float
    specificity: float
    both_labels: bool = False
    readers_each: int = RATERS


DESIGNS = {
    "31 cases, Se 0.95, Sp 0.90": Design(31, 1, 0.95, 0.9),
    "31 cases, Se 0.80, Sp 0.70": Design(31, 1, 0.8, 0.7),
    "100 cases, Se 0.85, Sp 0.80": Design(100, 1, 0.85, 0.8),
    "100 cases, Se 0.95, Sp 0.90": Design(100, 1, 0.95, 0.9),
    "100 cases, 3 of the raters each": Design(100, 1, 0.85, 0.8, readers_each=3),
    "30 patients × 4, Se 0.85, Sp 0.80": Design(30, 4, 0.85, 0.8),
    "30 patients × 2, one of each label": Design(30, 2, 0.85, 0.8, both_labels=True),
}


def true_values(design, prevalence):
    se, sp = design.sensitivity, design.specificity
    accuracy = prevalence * se + (1 - prevalence) * sp
    shared = PATIENT + UNIT
    both_right = multivariate_normal(cov=[[1, shared], [shared, 1]]).cdf([ndtri(RATER_ACCURACY)] * 2)
    says_positive = prevalence * RATER_ACCURACY + (1 - prevalence) * (1 - RATER_ACCURACY)
    differ, chance = 2 * (RATER_ACCURACY - both_right), 2 * says_positive * (1 - says_positive)
    return {
        "sensitivity": se,
        "specificity": sp,
        "accuracy": accuracy,
        "d": figure_of_merit(se, sp),
        "auc": ndtr((ndtri(se) + ndtri(sp)) / np.sqrt(2)),
        "fleiss_kappa": 1 - differ / chance,
        "gwet_ac1": 1 - differ / (1 - chance),
        "krippendorff_alpha_nominal": 1 - differ / chance,
        "cohen_kappa": 1 - differ / chance,
        "model_less_one": accuracy - RATER_ACCURACY,
        "model_less_panel": accuracy - RATER_ACCURACY,
    }


def simulate(design, truth, patients, rng):
    ease = np.sqrt(PATIENT) * rng.normal(size=design.patients)[patients]
    ease += np.sqrt(UNIT) * rng.normal(size=len(truth))
    model, *raters = ease + np.sqrt(1 - PATIENT - UNIT) * rng.normal(size=(1 + RATERS, len(truth)))
    scores = np.where(truth, ndtri(design.sensitivity) + model, -ndtri(design.specificity) - model)
    rows = [Rating(str(unit), "model", Call(bool(one > 0)), one) for unit, one in enumerate(scores)]
    for number, seen in enumerate(raters):
        said = (seen + ndtri(RATER_ACCURACY) > 0) == truth
        rows += [
            Rating(str(unit), str(number), "yes" if one else "no")
            for unit, one in enumerate(said)
            if (unit + number) % RATERS < design.readers_each
        ]
    units = [Unit(str(n), str(n), str(patients[n]), reference=Call(bool(one))) for n, one in enumerate(truth)]
    kinds = {"model": Kind.MODEL} | {str(number): Kind.HUMAN for number in range(RATERS)}
    panel = RatingsTable(units, kinds, rows, ("no", "yes"), ("yes",)).panel()
    return (
        vars(score(panel, 0).performance)
        | agreement.on_calls(panel)
        | {
            "cohen_kappa": agreement.pairs_on_calls(panel)[1, 2],
            "model_less_one": compare_pairs(panel, [(0, 1)])[0].differences["accuracy"].estimate,
            "model_less_panel": model_against_panel(panel, 0, "accuracy").difference,
        }
    )


def coverage(design, studies):
    rng = np.random.default_rng(0)
    units = np.arange(design.patients * design.units_each)
    patients = units // design.units_each
    truth = (units if design.both_labels else patients) % 2 == 0
    targets = true_values(design, truth.mean())
    held = Counter()
    for _ in range(studies):
        estimates = simulate(design, truth, patients, rng)
        for name, target in targets.items():
            held[name] += bool(estimates[name].low <= target <= estimates[name].high)
    return {name: held[name] / studies for name in targets}


if __name__ == "__main__":
    for title, design in DESIGNS.items():
        print(f"| {title} |", *(f"{100 * share:.1f} |" for share in coverage(design, 2000).values()))
