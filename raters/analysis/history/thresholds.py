"""Where the threshold of each model in a study came from."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from math import isclose

from classifier.models import Origin, Predictor
from classifier.plans.outputs import Output
from classifier.services.predictors.origins import provider_of
from raters.analysis.history.comparison import ComparisonHistory
from raters.analysis.history.provenance import Provenance, provenance
from raters.analysis.study import Analysis


class ThresholdOrigin(StrEnum):
    PLANNED = "planned"
    FILE = "file"
    PREVALENCE = "prevalence"
    # These four are an imported model's `threshold_source`.
    DEFAULT = "default"
    GIVEN = "given"
    SHEET = "sheet"
    NONE = "none"
    ADOPTED = "adopted"
    STUDY = "study"
    FILTER = "filter"


@dataclass(frozen=True)
class ThresholdHistory:
    """`point` names an adopted one. Of the units analysed, `scored_before` had their score by then."""

    value: float
    origin: ThresholdOrigin
    point: str = ""
    chosen_at: datetime | None = None
    scored_before: int = 0


def threshold_histories(analysis: Analysis, comparison: ComparisonHistory) -> dict[int, ThresholdHistory]:
    return {row: _history(analysis, comparison, row, one) for row, one in provenance(analysis).items()}


def _history(
    analysis: Analysis, comparison: ComparisonHistory, row: int, made: Provenance
) -> ThresholdHistory:
    model, study = analysis.model_in(row), analysis.study
    value, provider = analysis.ratings.thresholds[made.name], provider_of(model)
    if provider.output is Output.CALL:
        return ThresholdHistory(value, ThresholdOrigin.NONE)
    if analysis.filters.miss_cost and provider.takes_costs:
        return ThresholdHistory(value, ThresholdOrigin.FILTER)
    if any(
        isclose(value, one) for one in (model.threshold, model.operating_point(model.created_at).threshold)
    ):
        return ThresholdHistory(value, _own_origin(model))
    fixing = comparison.threshold_fixing if model.pk == study.model_id else None
    fixed_at = fixing.at if fixing else study.opened_at or study.created_at
    for point in model.operating_points.filter(created_at__lte=fixed_at):
        if isclose(value, point.threshold):
            name, at = analysis.quoted(point.name), point.created_at
            return ThresholdHistory(value, ThresholdOrigin.ADOPTED, name, at, made.scored_before(at))
    if not fixing:
        return ThresholdHistory(value, ThresholdOrigin.STUDY)
    return ThresholdHistory(value, ThresholdOrigin.STUDY, "", fixed_at, made.scored_before(fixed_at))


def _own_origin(model: Predictor) -> ThresholdOrigin:
    if model.origin == Origin.IMPORTED:
        return ThresholdOrigin(model.importedmodel.threshold_source)
    if model.origin == Origin.COMBINED:
        return ThresholdOrigin.PREVALENCE
    return ThresholdOrigin.PLANNED if model.origin == Origin.TRAINED else ThresholdOrigin.FILE
