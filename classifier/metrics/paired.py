"""How far one set of calls is ahead of another, on the same units."""

import math

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Floats
from classifier.metrics.between_fits import Folds, with_variance_between_fits
from classifier.metrics.bootstrap import percentile_limits, resampled_sums
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import Z95
from classifier.metrics.two_proportions import FEWEST_PATIENTS_TO_RESAMPLE
from oralsite.translation import gettext_noop

ONE_CLASS = gettext_noop("The units that both have called must hold both classes.")


def paired_difference(
    truth: ArrayLike, first: ArrayLike, second: ArrayLike, patients: ArrayLike, folds: Folds | None = None
) -> Estimate:
    """The balanced accuracy of the `first` calls less that of the `second`. One entry for each unit."""
    positive, clusters = np.asarray(truth, dtype=bool), Clusters.of(patients)
    if positive.all() or not positive.any():
        return Estimate.undefined(ONE_CLASS, clusters.units)
    gains = (np.asarray(first) == positive).astype(float) - (np.asarray(second) == positive)
    classes = [(gains[side], clusters.among(side)) for side in (positive, ~positive)]
    value = sum(gain.mean() for gain, _ in classes) / 2

    low, high = _bootstrap_limits(classes) if clusters.patients > 1 else (-1, 1)
    method = "bootstrap of patients"
    # A bootstrap cannot draw disagreements that it never saw.
    ahead, behind = (np.count_nonzero(clusters.sums(side)) for side in (gains > 0, gains < 0))
    if min(ahead, behind) < FEWEST_PATIENTS_TO_RESAMPLE:
        floor, ceiling = _adjusted_limits(classes)
        low, high = max(min(low, floor), -1), min(max(high, ceiling), 1)
        method += ", widened to Bonett and Price's interval"
    found = Estimate.around(value, low, high, n=clusters.units, method=method)
    return with_variance_between_fits(found, folds.variance_factor(patients) if folds else 1, (-1, 1))


def _bootstrap_limits(classes: list[tuple[Floats, Clusters]]) -> tuple[float, float]:
    per_patient = np.column_stack([one for gain, among in classes for one in (among.sums(gain), among.sizes)])
    positive_gain, positives, negative_gain, negatives = resampled_sums(per_patient).T
    # A rare draw holds no unit of one class: it has no value, and is passed over.
    with np.errstate(invalid="ignore"):
        resampled = (positive_gain / positives + negative_gain / negatives) / 2
    return percentile_limits(resampled, len(per_patient))


def _adjusted_limits(classes: list[tuple[Floats, Clusters]]) -> tuple[float, float]:
    """Wald's interval after adding one disagreement each way to each class."""
    centre = variance = 0.0
    for gain, among in classes:
        n = among.effective_n(gain)
        ahead, behind = ((n * side.mean() + 1) / (n + 2) for side in (gain > 0, gain < 0))
        centre += (ahead - behind) / 2
        variance += (ahead + behind - (ahead - behind) ** 2) / (n + 2) / 4
    return centre - Z95 * math.sqrt(variance), centre + Z95 * math.sqrt(variance)
