"""The result that leads the page: a sentence, and each figure drawn beside the baselines'."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from classifier.metrics import D_CHANCE_BAND, Estimate, Performance
from classifier.models import Learner, Unit
from classifier.plans.protocols import BySite
from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.count_baseline import counted_in
from classifier.services.evaluation.figures import PER_UNIT, learners_in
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
    experiment, headline = at_cost.experiment, at_cost.headline
    learners = learners_in(headline)
    return {
        "headline": headline,
        "best": best_of(experiment, headline, locked=at_cost.on_locked),
        "per_unit": PER_UNIT[Unit(experiment.unit)],
        "figures": figures_of(learners),
        "picture_height": MARK_SPACING * max(len(learners), 3),
        "within_sites": isinstance(experiment.plan.protocol, BySite),
        "counted": counted_in(experiment, experiment.unit),
        "chance_band": D_CHANCE_BAND,
    }


def figures_of(learners: dict[Learner, Performance]) -> list[Figure]:
    found = []
    for name, (style, calls) in FIGURES.items():
        each = [getattr(one, name) for one in learners.values()]
        marks = list(zip(learners, each, count(MARK_SPACING // 2, MARK_SPACING), strict=False))
        found.append(Figure(name, style, calls, each[0], each[1:], marks))
    return found
