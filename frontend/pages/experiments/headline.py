"""The result that leads the page: a sentence, and each figure drawn beside the baselines'."""

from dataclasses import dataclass
from typing import Any

from classifier.metrics import D_CHANCE_BAND, Estimate
from classifier.models import Unit
from classifier.plans.results import Comparison
from classifier.services.evaluation.figures import PER_UNIT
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


@dataclass(frozen=True)
class Figure:
    name: str
    style: str
    calls: str
    model: Estimate
    colour: Estimate
    site: Estimate | None


def section(at_cost: ResultsAtCost) -> dict[str, Any]:
    return {
        "headline": at_cost.headline,
        "per_unit": PER_UNIT[Unit(at_cost.experiment.unit)],
        "figures": figures_of(at_cost.headline),
        "chance_band": D_CHANCE_BAND,
    }


def figures_of(comparison: Comparison) -> list[Figure]:
    model, colour, site = comparison.model, comparison.colour, comparison.site
    return [
        Figure(name, style, calls, getattr(model, name), getattr(colour, name), getattr(site, name, None))
        for name, (style, calls) in FIGURES.items()
    ]
