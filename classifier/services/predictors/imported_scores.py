"""An imported model's prediction for each unit, from the rows of its sheet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotations.services.records.shared_pictures import linked_patients
from classifier.models import ImportedModel, ImportedPrediction, Unit
from classifier.plans.outputs import Output
from classifier.plans.votes import Aggregation, is_positive, unit_score
from oralsite.linking import with_linked


@dataclass(frozen=True)
class ImportedScore:
    first_row: ImportedPrediction
    score: float
    probabilities: list[float] | None


def learnt_from(model: ImportedModel) -> frozenset[int]:
    """The patients that were declared. A merge or a shared picture can add one whom the sheet scored."""
    declared = list(model.learnt_patients.values_list("pk", flat=True))
    return with_linked(declared, linked_patients(model.project)) if declared else frozenset()


def imported_scores(
    model: ImportedModel, unit: str, *, locked: bool | None = None
) -> dict[Any, ImportedScore]:
    """By the unit's id. A unit finer than the sheet's has none: a case's score says nothing of one image."""
    if unit == Unit.SAMPLE:
        return {}
    rows = model.rows.exclude(**{unit: None}).exclude(case__patient__in=learnt_from(model))
    rows = rows.select_related("case__patient").prefetch_related("site")
    grouped = defaultdict(list)
    for row in rows if locked is None else rows.filter(locked=locked):
        grouped[getattr(row, f"{unit}_id")].append(row)
    return {key: _combined(model, some) for key, some in grouped.items()}


def _combined(model: ImportedModel, rows: Sequence[ImportedPrediction]) -> ImportedScore:
    if len(rows) == 1:
        return ImportedScore(rows[0], rows[0].score, rows[0].probabilities)
    aggregation = Aggregation(model.aggregation)
    score = unit_score((row.score for row in rows), aggregation) or 0
    if model.output == Output.CALL:
        called = is_positive(score)
        voters = [row.probabilities for row in rows if model.grades and is_positive(row.score) == called]
        # In the scale's order, since a 1 further to the left is a milder grade. A tie goes to the worse.
        voters.sort(reverse=True)
        chosen = -1 if aggregation is Aggregation.MAX else len(voters) // 2
        return ImportedScore(rows[0], float(called), voters[chosen] if voters else None)
    speaking = [row for row in rows if aggregation is not Aggregation.MAX or row.score == score]
    mean = np.array([row.probabilities for row in speaking]).mean(axis=0).tolist() if model.grades else None
    return ImportedScore(rows[0], score, mean)
