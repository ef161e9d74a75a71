"""Does a model differ from the panel, does its help change the panel, and do any two differ?"""

from dataclasses import dataclass
from itertools import combinations

from classifier.metrics import Estimate
from raters.analysis.study import Analysis, once_per_analysis
from raters.stats import AIDED, Panel, Sitting, jackknife, pairs, variability
from raters.stats.agreement import change_in_agreement
from raters.stats.multi_reader import Contrast, between_conditions, model_against_panel

MOST_FOR_ALL_PAIRS = 12

Change = tuple[Estimate, Estimate, Estimate]  # aided, unaided, and their difference


@dataclass(frozen=True)
class AidEffect:
    """`by_measure` and `accuracy_sd` need a standard, and `kappa_on_grades` more than two grades."""

    first_aided: Sitting
    by_measure: dict[str, Contrast]
    accuracy_sd: tuple[Estimate, Estimate] | None
    kappa_on_calls: Change
    kappa_on_grades: Change | None


@once_per_analysis
def models_against_panel(analysis: Analysis) -> dict[int, dict[str, Contrast]]:
    """By the model's row, and then by measure."""
    if not analysis.has_standard or not analysis.panel.humans:
        return {}
    return {
        row: {one: model_against_panel(analysis.panel, row, one) for one in _measures(analysis.panel, row)}
        for row in analysis.models
    }


def _measures(panel: Panel, model: int) -> tuple[str, ...]:
    return jackknife.measures_of(panel) if panel.gives_grades(model) else jackknife.MEASURES


@once_per_analysis
def aided_panels(analysis: Analysis) -> tuple[Panel, Panel] | None:
    """The reads with the model's help, and those without that they are compared with."""
    table, filters = analysis.ratings.table, analysis.filters
    if AIDED not in table.other_conditions:
        return None
    return table.with_and_without(AIDED, filters.standard, declined_is_wrong=filters.declined_is_wrong)


def aid_effect(analysis: Analysis) -> AidEffect | None:
    if not (panels := aided_panels(analysis)):
        return None
    after, before = panels
    by_measure, accuracy_sd = {}, None
    if analysis.has_standard:
        by_measure = {one: between_conditions(after, before, one) for one in jackknife.measures_of(before)}
        accuracy_sd = variability.spreads_on_shared_reads(after, before)
    return AidEffect(
        analysis.ratings.table.other_conditions[AIDED],
        by_measure=by_measure,
        accuracy_sd=accuracy_sd,
        kappa_on_calls=change_in_agreement(after, before, on_calls=True),
        kappa_on_grades=change_in_agreement(after, before) if len(after.positive) > 2 else None,
    )


def paired_differences(analysis: Analysis, focus: int | None = None) -> list[pairs.Pair]:
    """Where all pairs are too many, those with the row `focus`, or else with the first model."""
    rows = analysis.rows
    if not analysis.has_standard:
        return []
    if len(rows) <= MOST_FOR_ALL_PAIRS:
        chosen = list(combinations(analysis.models + analysis.panel.humans, 2))
    else:
        if focus is None or focus not in rows:
            focus = (analysis.models or rows)[0]
        chosen = [(focus, row) for row in rows if row != focus]
    return pairs.compare_pairs(analysis.panel, chosen)
