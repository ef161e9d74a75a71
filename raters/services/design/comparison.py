"""A study's primary comparison as plain values, which an amendment keeps from before and after it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from classifier.plans.outputs import Output
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.origins import provider_of
from raters.models import Study


@dataclass(frozen=True)
class FixedComparison:
    """`model` is its name. `model_number` only tells namesakes apart: an archive gives models new ones."""

    comparison: str
    model: str | None
    model_number: int | None
    threshold: float | None
    measure: str
    margin: float | None
    positive: list[str]
    calls_only: bool = False  # the model gives no scores, so its threshold means nothing

    @classmethod
    def of(cls, study: Study) -> Self:
        name = study.model.name if study.model else None
        return cls(
            study.comparison,
            name,
            study.model_id,
            study.threshold,
            study.measure,
            study.margin,
            study.positive,
            study.model is not None and provider_of(study.model).output is Output.CALL,
        )


def count_models_tried(study: Study, before: datetime | None = None, *, with_risks: bool = False) -> int:
    """On the study's patients. Its own model counts even if it has no result on them yet."""
    patients = set(study.cases.scored().values_list("case__patient", flat=True))
    return max(1, models_tried(study.project, patients, before=before, with_risks=with_risks))


def models_tried_when_named(study: Study) -> int:
    """Where that was not recorded, it is counted from the models that had finished by then."""
    if study.models_tried is not None:
        return study.models_tried
    named_at = study.opened_at
    for one in study.amendments.filter(of_comparison=True):
        if not (one.before and one.after) or one.before["model_number"] != one.after["model_number"]:
            named_at = one.at
    return count_models_tried(study, named_at)
