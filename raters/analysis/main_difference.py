"""The comparison that a study's results lead with, and whether it is the one that was fixed in advance."""

from dataclasses import dataclass
from enum import Enum, auto

from django.utils.translation import gettext_lazy

from raters.analysis.comparisons import aided_panels
from raters.analysis.history.comparison import comparison_history
from raters.analysis.history.predictions import late_predictions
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
    DROPPED = auto()
    NOT_COMPUTABLE = auto()
    AMENDED_LATE = auto()
    PREDICTED_LATE = auto()
    READ_EARLIER = auto()
    READ_AT_UNKNOWN_TIME = auto()
    NOT_AS_PLANNED = auto()


WHY_EXPLORATORY = {
    Standing.DROPPED: gettext_lazy(
        "The primary comparison was dropped by an amendment, so all results are exploratory."
    ),
    Standing.NOT_COMPUTABLE: gettext_lazy(
        "The primary comparison cannot be computed from these reads and models, so all is exploratory."
    ),
    Standing.AMENDED_LATE: gettext_lazy(
        "The study was amended after answers could be seen, so even this result is exploratory."
    ),
    Standing.PREDICTED_LATE: gettext_lazy(
        "Predictions were added after a first result could be seen, so even this result is exploratory."
    ),
    Standing.READ_EARLIER: gettext_lazy(
        "Imported answers date from the day on which the comparison was fixed, or earlier, and count as "
        "seen, so even this result is exploratory."
    ),
    Standing.READ_AT_UNKNOWN_TIME: gettext_lazy(
        "Imported answers count as seen, and it is not recorded that the comparison was fixed before them, "
        "so even this result is exploratory."
    ),
    Standing.NOT_AS_PLANNED: gettext_lazy(
        "This is not the analysis that was fixed in advance, so it is exploratory."
    ),
}


def main_finding(analysis: Analysis) -> MainDifference | None:
    study = analysis.study
    panels = aided_panels(analysis) if study.comparison == Comparison.AID else None
    if panels and (found := between_conditions(*panels, study.measure)).difference.defined:
        return MainDifference(found, None, was_planned=True)
    # Failing the primary model, the earliest: picking the best afterwards would flatter it.
    for row in sorted(analysis.models, key=lambda row: analysis.model_in(row).pk != study.model_id):
        if (found := model_against_panel(analysis.panel, row, study.measure)).difference.defined:
            planned = study.comparison == Comparison.MODEL and analysis.model_in(row).pk == study.model_id
            return MainDifference(found, row, planned)
    return None


def standing_of(analysis: Analysis, finding: MainDifference | None) -> Standing:
    study, history = analysis.study, comparison_history(analysis.study)
    if study.comparison == Comparison.NONE:
        return Standing.DROPPED if history.was_dropped else Standing.NONE_PLANNED
    if not (finding and finding.was_planned):
        return Standing.NOT_COMPUTABLE
    if history.late_amendments:
        return Standing.AMENDED_LATE
    if finding.model is not None and any(one.earlier for one in late_predictions(analysis)):
        return Standing.PREDICTED_LATE
    if history.seen_before_opening:
        return Standing.READ_EARLIER
    if history.seen_at_unknown_time:
        return Standing.READ_AT_UNKNOWN_TIME
    if study.is_open or not analysis.filters.is_as_planned:
        return Standing.NOT_AS_PLANNED
    return Standing.PRIMARY
