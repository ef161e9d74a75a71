"""The same result by unit, by fold, by site and over realisations."""

from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from django.utils.http import urlencode
from django.utils.translation import gettext as _

from classifier.metrics import Counts, Estimate
from classifier.models import Unit
from classifier.plans.results import Comparison, Results
from frontend.reporting.numbers import digits


@dataclass(frozen=True)
class Row:
    title: str
    calls: str  # the filter that lists the calls behind it
    model: Estimate
    colour: Estimate | None


@dataclass(frozen=True)
class Table:
    measure: str
    rows: list[Row]


def section(results: Results) -> dict[str, Any]:
    folds = [
        (_("Fold %(number)d") % {"number": number}, {"fold": number}, one)
        for number, one in enumerate(results.folds, start=1)
    ]
    sites = [(name, {"site": name}, one) for name, one in results.sites]
    return {
        "by_unit": [(unit, results.units[unit]) for unit in Unit if unit in results.units],
        "any_colour": any(one.colour for one in results.units.values()),
        "any_tissue": any(one.tissue for one in results.units.values()),
        "any_count": any(one.count for one in results.units.values()),
        "by_fold": _table(folds),
        "by_site": _table(sites),
        "spread": _spread(results.realisations),
    }


def _table(groups: list[tuple[str, Any, Comparison]]) -> Table | None:
    """A group of one class, such as a single patient, has an accuracy but no balanced accuracy."""
    if len(groups) < 2:
        return None
    balanced = all(one.model.balanced_accuracy.defined for _title, _calls, one in groups)
    measure = "balanced_accuracy" if balanced else "accuracy"
    rows = [
        Row(title, urlencode(calls), getattr(one.model, measure), getattr(one.colour, measure, None))
        for title, calls, one in groups
    ]
    return Table(measure, rows)


def _spread(realisations: list[Counts]) -> dict[str, Any] | None:
    accuracies = [(one.tp + one.tn) / one.n for one in realisations if one.n]
    if len(accuracies) < 2:
        return None
    summaries: dict[str, Any] = {"mean": fmean, "sd": stdev, "lowest": min, "highest": max}
    return {"count": len(accuracies)} | {name: digits(of(accuracies)) for name, of in summaries.items()}
