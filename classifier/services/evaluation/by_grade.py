"""A model's grades against the reference grades, on its folds, in a validation or from a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.metrics import Estimate, Folds, confusion_matrix, weighted_kappa
from classifier.metrics.between_fits import with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.performance import NOTHING_SCORED
from classifier.metrics.proportion import Proportion
from classifier.models import Learner
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort


@dataclass(frozen=True)
class GradeRow:
    reference: str
    called: list[int]  # how often as each of `ByGrade.grades`
    recall: Estimate
    learnt: bool  # False for a grade that the model cannot give


@dataclass(frozen=True)
class ByGrade:
    weighted_kappa: Estimate
    accuracy: Estimate
    rows: list[GradeRow]
    ungraded: int  # units with a reference that have no place in the rows

    @property
    def grades(self) -> list[str]:
        return [row.reference for row in self.rows]

    @property
    def total(self) -> int:
        return sum(sum(row.called) for row in self.rows)

    @property
    def right(self) -> int:
        return sum(row.called[place] for place, row in enumerate(self.rows))

    @property
    def too_high(self) -> int:
        return sum(sum(row.called[place + 1 :]) for place, row in enumerate(self.rows))

    @property
    def too_low(self) -> int:
        return self.total - self.right - self.too_high

    @property
    def cells(self) -> list[tuple[GradeRow, list[tuple[str, int]]]]:
        return [(row, list(zip(self.grades, row.called, strict=True))) for row in self.rows]

    @property
    def never_learnt(self) -> list[str]:
        return [row.reference for row in self.rows if not row.learnt]

    def as_json(self) -> dict[str, Any]:
        return {
            "grades": self.grades,
            "confusion": [row.called for row in self.rows],
            "never_learnt": self.never_learnt,
            "ungraded": self.ungraded,
            "weighted_kappa": self.weighted_kappa.as_json(),
            "accuracy": self.accuracy.as_json(),
        }


def by_grade(calls: Sequence[UnitCall], scale: Sequence[str], learnt: Sequence[str]) -> ByGrade | None:
    """`scale` is that of the references, and `learnt` the model's grades. None where it gave no grade."""
    places = {grade: place for place, grade in enumerate(scale)}
    known = [call for call in calls if call.reference]
    graded = [call for call in known if call.reference in places and call.grade in places]
    if not graded:
        return None
    truth = np.array([places[call.reference] for call in graded])
    given = np.array([places[call.grade or ""] for call in graded])
    patients, folds = [call.person for call in graded], Folds.of(call.fit for call in graded)
    clusters, counts = Clusters.of(patients), confusion_matrix(truth, given, len(scale))

    def share_right(among: NDArray[np.bool_]) -> Estimate:
        found = Proportion((truth == given)[among], clusters.among(among)).estimate(if_empty=NOTHING_SCORED)
        factor = folds.among(among).variance_factor(clusters.index[among]) if folds and among.any() else 1
        return with_variance_between_fits(found, factor, (0, 1))

    shown = [place for grade, place in places.items() if grade in learnt or counts[place].any()]
    rows = [
        GradeRow(scale[one], counts[one, shown].tolist(), share_right(truth == one), scale[one] in learnt)
        for one in shown
    ]
    kappa = weighted_kappa(truth, given, len(scale), patients, folds)
    return ByGrade(kappa, share_right(np.ones(len(truth), bool)), rows, len(known) - len(graded))


def cohort_by_grade(cohort: ScoredCohort, threshold: float) -> ByGrade | None:
    if not (learnt := cohort.target.grades):
        return None
    return by_grade(cohort.calls(cohort.unit, threshold)[Learner.MODEL], cohort.target.scale, learnt)
