"""Grades against the reference grade. A grade is its place on the scale, and below 0 stands for none."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.agreement.cohen import cohen_kappa
from classifier.metrics.agreement.linearised import fisher_limits
from classifier.metrics.agreement.weights import Weights
from classifier.metrics.arrays import Floats, Indices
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
    found = _holding_jackknife(found, jackknifed_kappas(truth[both], answers[both], clusters))
    factor = folds.among(both).variance_factor(clusters.index) if folds else 1
    return with_variance_between_fits(found, factor, (-1, 1))


def jackknifed_kappas(truth: Floats | Indices, grades: Floats | Indices, clusters: Clusters) -> Floats | None:
    """On all units, and then without each slot's patient. None where one patient gives all the spread.

    With quadratic weights, kappa is 2 cov / (the two variances + the means' squared gap), so sums suffice.
    """
    terms = (np.ones(len(truth)), truth, grades, truth**2, grades**2, truth * grades)
    by_patient = np.array([clusters.sums(one.astype(float)) for one in terms])
    whole = by_patient.sum(axis=1, keepdims=True)
    n, x, y, xx, yy, xy = np.hstack([whole, whole - by_patient])
    return 2 * (n * xy - x * y) / (n * (xx + yy) - 2 * x * y) if (n * xx > x**2).all() else None


def _holding_jackknife(found: Estimate, kappas: Floats | None) -> Estimate:
    """Where a few patients hold the high grades, the usual error is too small.

    It is not taken on Fisher's z, which leaps when the one patient with a gross error is left out.
    """
    if kappas is None or not found.defined or abs(kappas[0]) > 1 - 1e-12:
        return found
    (value, low, high), patients = found.numbers, len(kappas) - 1
    # Sorted, so that the order of the cases does not move the last digit.
    error = math.sqrt((patients - 1) * np.sort(kappas[1:]).var())
    floor, ceiling = fisher_limits(value, error, patients)
    if floor >= low and ceiling <= high:
        return found
    method = f"{found.method}, widened to hold the jackknife's"
    return replace(found, low=min(low, floor), high=max(high, ceiling), method=method)


def confusion_matrix(reference: ArrayLike, given: ArrayLike, grades: int) -> Indices:
    """`counts[reference, given]`."""
    truth, answers = np.asarray(reference, dtype=np.intp), np.asarray(given, dtype=np.intp)
    both = (truth >= 0) & (answers >= 0)
    return np.bincount(truth[both] * grades + answers[both], minlength=grades**2).reshape(grades, grades)
