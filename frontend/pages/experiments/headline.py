"""The result that leads the page: a sentence, and each figure drawn beside the baselines'."""

from dataclasses import dataclass
from typing import Any

from classifier.metrics import D_CHANCE_BAND, Estimate
from classifier.models import Unit
from classifier.plans.results import Comparison
from frontend.pages.experiments.calls import PLURALS
from frontend.pages.experiments.shown_results import Asked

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


def section(asked: Asked) -> dict[str, Any]:
    return {
        "headline": asked.headline,
        "units": PLURALS[Unit(asked.experiment.dataset.unit)],
        "figures": figures_of(asked.headline),
        "chance_band": D_CHANCE_BAND,
    }


def figures_of(comparison: Comparison) -> list[Figure]:
    model, colour, site = comparison.model, comparison.colour, comparison.site
    return [
        Figure(name, style, calls, getattr(model, name), getattr(colour, name), getattr(site, name, None))
        for name, (style, calls) in FIGURES.items()
    ]
