"""The comparison that a study's results lead with, and whether it is the one that was fixed in advance."""

from dataclasses import dataclass
from enum import Enum, auto

from raters.analysis.comparisons import aided_sittings
from raters.analysis.study import Analysis
from raters.models import Comparison
from raters.stats.multi_reader import Contrast, between_conditions, model_against_panel


@dataclass(frozen=True)
class MainDifference:
    """On the study's measure. Without a model's row, it is the aided raters against the same unaided."""

    contrast: Contrast
    model: int | None
    was_planned: bool


class Standing(Enum):
    """All but the first make a finding exploratory."""

    PRIMARY = auto()
    NONE_PLANNED = auto()
    NOT_COMPUTABLE = auto()
    AMENDED_LATE = auto()
    NOT_AS_PLANNED = auto()


def main_finding(analysis: Analysis) -> MainDifference | None:
    study = analysis.study
    if study.comparison == Comparison.AID and (sittings := aided_sittings(analysis)):
        after, before = map(analysis.panel_for, sittings)
        if (found := between_conditions(after, before, study.measure)).difference.defined:
            return MainDifference(found, None, was_planned=True)
    # Failing the primary model, the earliest: picking the best afterwards would flatter it.
    for row in sorted(analysis.models, key=lambda row: analysis.model_in(row).pk != study.model_id):
        if (found := model_against_panel(analysis.panel, row, study.measure)).difference.defined:
            planned = study.comparison == Comparison.MODEL and analysis.model_in(row).pk == study.model_id
            return MainDifference(found, row, planned)
    return None


def standing_of(analysis: Analysis, finding: MainDifference | None) -> Standing:
    study = analysis.study
    if study.comparison == Comparison.NONE:
        return Standing.NONE_PLANNED
    if not (finding and finding.was_planned):
        return Standing.NOT_COMPUTABLE
    if study.amendments.filter(after_answers=True).exists():
        return Standing.AMENDED_LATE
    if study.is_open or not analysis.filters.is_as_planned:
        return Standing.NOT_AS_PLANNED
    return Standing.PRIMARY
