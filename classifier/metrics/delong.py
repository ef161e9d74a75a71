"""The area under the ROC curve with DeLong's interval, in Obuchowski's form for clustered units."""

import math

import numpy as np
import scipy

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.auc_score_interval import auc_score_limits
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import Z95
from oralsite.translation import gettext_noop

ONE_CLASS = gettext_noop("It needs two positive and two negative patients that both scored.")
NO_SPREAD = gettext_noop("The two rank the cases alike, which gives no interval.")


def auc(truth: Flags, scores: Floats, clusters: Clusters) -> Estimate:
    """The chance that a positive unit outscores a negative one, a tie counting half. Needs both classes."""
    positives, negatives = clusters.among(truth), clusters.among(~truth)
    wins, losses = placements(truth, scores)
    value = float(wins.mean())

    fewest = min(positives.patients, negatives.patients)
    error = math.sqrt(_variance(truth, wins, losses, clusters)) if fewest > 1 else 0.0
    # DeLong's variance shrinks as the observed AUC nears 1, so by itself it misses a high AUC far too often.
    floor, ceiling = auc_score_limits(value, positives.effective_n(wins), negatives.effective_n(losses))
    low, high = max(min(value - Z95 * error, floor), 0), min(max(value + Z95 * error, ceiling), 1)
    method = "DeLong" if clusters.patients == clusters.units else "DeLong clustered by patient"
    method += ", widened to Newcombe's score interval"
    return Estimate.around(value, low, high, n=clusters.units, method=method, se=error)


def auc_difference(
    truth: Flags, first: Floats, second: Floats, clusters: Clusters
) -> tuple[Estimate, float | None]:
    """The first AUC less the second on the same units, and the p of DeLong's paired test."""
    if min(clusters.among(truth).patients, clusters.among(~truth).patients) < 2:
        return Estimate.undefined(ONE_CLASS, clusters.units), None
    wins, losses = (
        one - other for one, other in zip(placements(truth, first), placements(truth, second), strict=True)
    )
    value, error = float(wins.mean()), math.sqrt(_variance(truth, wins, losses, clusters))
    if error < 1e-9:
        return Estimate.undefined(NO_SPREAD, clusters.units), None
    method = "paired DeLong" + ("" if clusters.patients == clusters.units else " clustered by patient")
    low, high = max(value - Z95 * error, -1), min(value + Z95 * error, 1)
    p = 2 * float(scipy.special.ndtr(-abs(value) / error))
    return Estimate.around(value, low, high, n=clusters.units, method=method, se=error), p


def placements(truth: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """For each positive, the share of negatives below it; for each negative, of positives above it."""
    return _share_below(scores[truth], scores[~truth]), 1 - _share_below(scores[~truth], scores[truth])


def _variance(truth: Flags, wins: Floats, losses: Floats, clusters: Clusters) -> float:
    positives, negatives = clusters.among(truth), clusters.among(~truth)
    covariance = float(positives.residuals(wins) @ negatives.residuals(losses))
    variance = positives.variance_of_mean(wins) + negatives.variance_of_mean(losses)
    return max(variance + 2 * covariance * clusters.patients / (clusters.patients - 1), 0)


def _share_below(scores: Floats, others: Floats) -> Floats:
    """DeLong's placement values: for each score, the share of the others below it, a tie counting half."""
    ranked = np.sort(others)
    below, up_to = np.searchsorted(ranked, scores, "left"), np.searchsorted(ranked, scores, "right")
    return (below + up_to) / (2 * len(ranked))
