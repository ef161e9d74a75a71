"""Cohorts whose hazard rises with a hidden risk, which raters and a model see through their own noise."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from classifier.metrics.clusters import Clusters
from classifier.metrics.survival.concordance import Concordance
from classifier.metrics.survival.times import Times
from raters.stats import Call, Kind, Rating, RatingsTable, Unit
from raters.stats.multi_reader import Verdict
from raters.stats.outcome.cohort import Cohort, Course
from raters.stats.outcome.differences import model_against_raters, models_against_each
from raters.stats.outcome.graders import graders_of
from tests.simulations.situations import Situation, Target, covers

STEPS = {2: [0.5], 3: [-0.3, 0.8], 4: [-0.7, 0.2, 1]}  # where the next grade starts; positive from the last
HORIZON = 5
EVERYONE = 100_000  # patients who give the true values


@dataclass(frozen=True)
class Design:
    """`model` and `rater` are the correlations of what they see with the hidden risk."""

    patients: int
    hazard: float = 0.03  # a year, at the mean risk
    effect: float = 1  # the log hazard ratio for one SD of risk
    model: float = 0.7
    rater: float = 0.7
    raters: int = 3
    rater_sd: float = 0
    grades: int = 2
    cases_each: int = 1
    deaths: float = 0  # a year

    def draw(self, rng):
        """Each unit's patient, its times, whether its event comes by the horizon, and what each one sees."""
        patient = np.arange(self.patients * self.cases_each) // self.cases_each

        def normal():
            return 0.8 * rng.normal(size=self.patients)[patient] + 0.6 * rng.normal(size=len(patient))

        def waits():
            return rng.exponential(size=self.patients)[patient]

        risk = normal()
        onset = waits() / (self.hazard * np.exp(self.effect * risk))
        death = waits() / self.deaths if self.deaths else np.inf
        time = np.minimum(np.minimum(onset, death), rng.uniform(1, 10, self.patients)[patient])
        apart = rng.uniform(-1, 1, self.raters) * np.sqrt(3) if self.rater_sd else np.zeros(self.raters)
        abilities = [self.model, *self.rater + self.rater_sd * apart]
        seen = np.array([one * risk + np.sqrt(1 - one**2) * normal() for one in abilities])
        times = Times.of(time, time == onset, time == death)
        return patient, times, onset <= np.minimum(death, HORIZON), seen

    def cohort(self, rng):
        patient, times, _, seen = self.draw(rng)
        steps, keys = STEPS[self.grades], [str(unit) for unit in range(len(patient))]
        rows = [
            Rating(key, "model", Call(one > steps[-1]), one)
            for key, one in zip(keys, seen[0].tolist(), strict=True)
        ]
        for number, grades in enumerate(np.digitize(seen[1:], steps).astype(str).tolist()):
            rows += [Rating(key, f"rater {number}", one) for key, one in zip(keys, grades, strict=True)]
        kinds = {"model": Kind.MODEL} | {f"rater {number}": Kind.HUMAN for number in range(self.raters)}
        units = [Unit(key, key, str(one)) for key, one in zip(keys, patient, strict=True)]
        scale = [str(grade) for grade in range(self.grades)]
        table = RatingsTable(units, kinds, rows, scale, scale[-1:])
        panel = table.panel()
        courses = list(map(Course, times.time, times.event, times.competing))
        return Cohort.of(panel, graders_of(table, panel), courses)


@cache
def truths(design):
    many = replace(design, patients=EVERYONE, cases_each=1, raters=1, rater_sd=0)
    patient, times, ill, seen = many.draw(np.random.default_rng(0))
    steps, clusters = STEPS[design.grades], Clusters.of(patient)
    score, cut, grade = (
        Concordance.of(times, one, clusters).value for one in (seen[0], *np.digitize(seen, steps))
    )
    called = seen[1] > steps[-1]
    return {
        "C of a score": score,
        "C of a grade": grade,
        "difference": 0 if design.model == design.rater else cut - grade,
        "risk": ill[called].mean(),
        "sensitivity": called[ill].mean(),
        "specificity": 1 - called[~ill].mean(),
        "auc": Concordance.of(Times.of(~ill, ill), seen[0], clusters).value,
    }


def covering(design, figures):
    """An undefined figure claims nothing, so it is not counted."""
    true = truths(design)
    return {
        (what, Target.COVERS): covers(one, true[what.split(" from ")[0]])
        for what, one in figures.items()
        if one.defined
    }


def concordances(design, rng):
    cohort = design.cohort(rng)
    one_rater = replace(cohort, graders={who: cohort.graders[who] for who in (0, 1)})
    compared = {"a rater": models_against_each(one_rater)[0], "the panel": model_against_raters(cohort, 0)}
    figures = {"C of a score": cohort.c_index(0), "C of a grade": cohort.c_index(1)}
    figures |= {f"difference from {whom}": one.contrast.difference for whom, one in compared.items()}
    found = covering(design, figures)
    if design.model == design.rater:
        for whom, one in compared.items():
            found[f"than {whom}", Target.FALSE_BETTER] = one.verdict is Verdict.BETTER
    elif design.patients >= 400:
        found["against the panel", Target.FOUND] = compared["the panel"].verdict is Verdict.BETTER
    return found


def against_varying_raters(design, rng):
    """C is all but straight in the ability, so a model of the mean ability has the raters' mean C."""
    found = model_against_raters(design.cohort(rng), 0)
    better = {("than the panel", Target.FALSE_BETTER): found.verdict is Verdict.BETTER}
    return covering(design, {"difference from the panel": found.contrast.difference}) | better


def at_the_horizon(design, rng):
    cohort = design.cohort(rng)
    rater, risk = cohort.at_horizon(1, HORIZON), cohort.curve(cohort.graders[1].calls == 1).risk_by(HORIZON)
    figures = {"risk": risk, "sensitivity": rater.sensitivity, "specificity": rater.specificity}
    return covering(design, figures | {"auc": cohort.at_horizon(0, HORIZON).auc})


def meaningless_grades(design, rng):
    return {("log-rank", Target.FALSE_FINDING): (design.cohort(rng).log_rank_of(1).p or 1) < 0.05}


CONCORDANCES = {
    "200 patients, 40 events, 2 grades": Design(200),
    "200 patients, 40 events, 4 grades, 5 raters": Design(200, grades=4, raters=5),
    "500 patients, 250 events, 3 grades": Design(500, hazard=0.15, grades=3),
    "100 patients, 15 events, 2 grades": Design(100, hazard=0.022),
    "60 patients, 7 events, 3 grades": Design(60, hazard=0.016, grades=3),
    "100 patients, 15 events, C near 0.87": Design(100, 0.006, 2.2, 0.9, 0.9, grades=3),
    "60 patients with 3 cases each": Design(60, hazard=0.05, cases_each=3),
    "150 patients, competing deaths": Design(150, deaths=0.05, grades=3),
    "400 patients, a better model": Design(400, hazard=0.08, model=0.9, rater=0.5, grades=3),
}
VARYING = {
    f"300 patients, {count} raters who differ": Design(300, 0.1, raters=count, rater_sd=0.14, grades=3)
    for count in (3, 6)
}
HORIZONS = {
    "200 patients": Design(200, raters=1),
    "80 patients, 9 events": Design(80, hazard=0.016, raters=1),
    "60 patients with 3 cases each, competing deaths": Design(60, 0.05, raters=1, cases_each=3, deaths=0.05),
}
MEANINGLESS = {
    "200 patients": Design(200, rater=0, raters=1, grades=3),
    "60 patients with 3 cases each": Design(60, 0.05, rater=0, raters=1, grades=3, cases_each=3),
}
SITUATIONS = [
    Situation(f"{kind}: {title}", partial(study, design), 1000)
    for kind, study, designs in (
        ("Harrell's C", concordances, CONCORDANCES),
        ("Harrell's C", against_varying_raters, VARYING),
        ("At five years", at_the_horizon, HORIZONS),
        ("Meaningless grades", meaningless_grades, MEANINGLESS),
    )
    for title, design in designs.items()
]
