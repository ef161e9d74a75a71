"""The result that leads the page: a sentence, and each figure drawn beside the baselines'."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from django.utils.translation import gettext as _

from classifier.metrics import D_CHANCE_BAND, Estimate, Performance
from classifier.models import Learner, Unit
from classifier.plans.splitting.protocols import BySite
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.calls import UnitCall, performance_of
from classifier.services.evaluation.count_baseline import counted_in
from classifier.services.evaluation.figures import PER_UNIT, learners_in
from classifier.services.predictors.origins import training_of
from frontend.pages.experiments.results_at_cost import ResultsAtCost

# The style of each figure, and the filter that lists the calls behind it.
FIGURES = {
    "balanced_accuracy": ("percent", "show=all"),
    "sensitivity": ("percent", "truth=positive"),
    "specificity": ("percent", "truth=negative"),
    "accuracy": ("percent", "show=all"),
    "auc": ("decimal", "show=all"),
    "d": ("decimal", "show=all"),
}
MARK_SPACING = 13  # pixels


@dataclass(frozen=True)
class Figure:
    name: str
    style: str
    calls: str
    model: Estimate
    baselines: list[Estimate]
    marks: list[tuple[Learner, Estimate, int]]  # with the height of each in the picture


def section(at_cost: ResultsAtCost) -> dict[str, Any]:
    cohort, headline = at_cost.cohort, at_cost.headline
    learners, experiment = learners_in(headline), training_of(cohort.predictor)
    by_site = experiment and cohort.kind == "folds" and isinstance(experiment.plan.protocol, BySite)
    return _unfamiliar(at_cost.calls, headline.model) | {
        "headline": headline,
        "best": best_of(cohort, headline),
        "per_unit": PER_UNIT[Unit(cohort.unit)],
        "figures": figures_of(learners),
        "picture_height": MARK_SPACING * max(len(learners), 3),
        "within_sites": by_site,
        "counted": experiment and counted_in(experiment, cohort.unit),
        "chance_band": D_CHANCE_BAND,
    }


def _unfamiliar(calls: list[UnitCall], of_all: Performance) -> dict[str, Any]:
    familiar = [one for one in calls if not one.unfamiliar]
    if len(familiar) == len(calls):
        return {}
    rows = [
        (_("All, each called by its score"), "show=all", of_all),
        (_("Without the unfamiliar ones"), "show=familiar", performance_of(familiar)),
    ]
    return {
        "unfamiliar": len(calls) - len(familiar),
        "accepted": sum(one.accepted for one in calls),
        "call_count": len(calls),
        "with_and_without": rows,
    }


def figures_of(learners: dict[Learner, Performance]) -> list[Figure]:
    found = []
    for name, (style, calls) in FIGURES.items():
        each = [getattr(one, name) for one in learners.values()]
        marks = list(zip(learners, each, count(MARK_SPACING // 2, MARK_SPACING), strict=False))
        found.append(Figure(name, style, calls, each[0], each[1:], marks))
    return found
