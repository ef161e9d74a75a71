"""The AUC and the ROC curve of held-out scores, from the pairs of units whose scores can be compared."""

import math

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.between_fits import Folds, with_variance_between_fits
from classifier.metrics.clusters import Clusters
from classifier.metrics.curves import roc_curve
from classifier.metrics.delong import auc
from classifier.metrics.estimate import Estimate
from oralsite.translation import gettext_noop

NO_PAIRS = gettext_noop(
    "No site or fold has both positives and negatives. Each was scored by another fit, "
    "so the scores of different ones cannot be ranked together."
)


def held_out_auc(truth: Flags, scores: Floats, patients: ArrayLike, folds: Folds | None = None) -> Estimate:
    """As `performance` gives it, with the variance between fits."""
    found = auc_within_folds(truth, scores, Clusters.of(patients), folds)
    return with_variance_between_fits(found, folds.variance_factor(patients) if folds else 1)


def auc_within_folds(truth: Flags, scores: Floats, clusters: Clusters, folds: Folds | None) -> Estimate:
    """The share of pairs in which the positive outscores the negative. Needs both classes."""
    if folds is None:
        return auc(truth, scores, clusters)
    parts = [
        (share, auc(truth[inside], scores[inside], clusters.among(inside)))
        for share, inside in pair_shares(truth, folds)
    ]
    if not parts:
        return Estimate.undefined(NO_PAIRS, clusters.units)
    return parts[0][1] if len(parts) == 1 else _weighted_mean(parts)


def held_out_roc(truth: Flags, scores: Floats, folds: Folds | None = None) -> Floats | None:
    """As `roc_curve`. The groups' curves are averaged upwards, so that the area is `held_out_auc`."""
    if folds is None:
        return roc_curve(truth, scores)
    parts = [(share, roc_curve(truth[inside], scores[inside])) for share, inside in pair_shares(truth, folds)]
    if len(parts) < 2:
        return parts[0][1] if parts else None
    steps = np.unique(np.concatenate([curve[:, 0] for _, curve in parts]))
    heights = np.sum([share * _heights(curve, steps) for share, curve in parts], axis=0)
    return np.column_stack([np.repeat(steps, 2), heights.clip(max=1).ravel()])


def pair_shares(truth: Flags, folds: Folds) -> list[tuple[float, Flags]]:
    """Each group that holds both classes, with its share of all pairs of a positive and a negative."""
    groups = [(int(truth[inside].sum()) * int((~truth[inside]).sum()), inside) for inside in folds.groups()]
    total = sum(pairs for pairs, _ in groups)
    return [(pairs / total, inside) for pairs, inside in groups if pairs]


def _weighted_mean(parts: list[tuple[float, Estimate]]) -> Estimate:
    """The groups share no patient, so their distances to each limit are squared and added (MOVER)."""
    shares = np.array([share for share, _ in parts])
    values, lows, highs = np.array([one.numbers for _, one in parts]).T
    value = min(float(shares @ values), 1)
    return Estimate.around(
        value,
        value - math.hypot(*shares * (values - lows)),
        value + math.hypot(*shares * (highs - values)),
        n=sum(one.n for _, one in parts),
        method="pairs within each site or fold; their limits combined by MOVER",
    )


def _heights(curve: Floats, steps: Floats) -> Floats:
    """For each false positive rate, the foot and the top of the curve there: it may rise straight up."""
    across, up = curve.T
    first, last = np.searchsorted(across, steps, "left"), np.searchsorted(across, steps, "right") - 1
    between = np.interp(steps, across, up)
    return np.where((first <= last)[:, np.newaxis], np.column_stack([up[first], up[last]]), between[:, None])
