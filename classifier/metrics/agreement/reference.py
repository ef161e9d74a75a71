"""Grades against the reference grade. A grade is its place on the scale, and below 0 stands for none."""

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.agreement.cohen import cohen_kappa
from classifier.metrics.agreement.weights import Weights
from classifier.metrics.arrays import Indices
from classifier.metrics.between_fits import Folds, with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from oralsite.translation import gettext_noop

NO_GRADES = gettext_noop("No case with a reference grade was given a grade.")
ONE_REFERENCE_GRADE = gettext_noop(
    "The graded cases all have the same reference grade, so agreement cannot be told from chance."
)
ONE_PATIENT = gettext_noop("Only one patient was graded, which is too few for an interval.")


def weighted_kappa(
    reference: ArrayLike, given: ArrayLike, grades: int, patients: ArrayLike, folds: Folds | None = None
) -> Estimate:
    """Cohen's kappa with quadratic weights, on a scale of that many `grades`. One entry for each unit."""
    truth, answers = np.asarray(reference, dtype=np.intp), np.asarray(given, dtype=np.intp)
    both = (truth >= 0) & (answers >= 0)
    clusters = Clusters.of(np.asarray(patients)[both])
    if clusters.patients < 2:
        return Estimate.undefined(ONE_PATIENT if clusters.units else NO_GRADES, clusters.units)
    if np.ptp(truth[both]) == 0:
        return Estimate.undefined(ONE_REFERENCE_GRADE, clusters.units)
    found = cohen_kappa(answers[both], truth[both], Weights.QUADRATIC.matrix(grades), clusters.index)
    factor = folds.among(both).variance_factor(clusters.index) if folds else 1
    return with_variance_between_fits(found, factor, (-1, 1))


def confusion_matrix(reference: ArrayLike, given: ArrayLike, grades: int) -> Indices:
    """`counts[reference, given]`."""
    truth, answers = np.asarray(reference, dtype=np.intp), np.asarray(given, dtype=np.intp)
    both = (truth >= 0) & (answers >= 0)
    return np.bincount(truth[both] * grades + answers[both], minlength=grades**2).reshape(grades, grades)
