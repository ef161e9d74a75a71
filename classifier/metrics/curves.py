"""A score's ROC curve, and how well it is calibrated."""

from dataclasses import dataclass

import numpy as np

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.mean import mean_of
from classifier.metrics.proportion import Proportion
from oralsite.translation import gettext_noop

MOST_POINTS = 200
MOST_BINS = 10
UNITS_IN_A_BIN = 15
TOO_FEW = gettext_noop("It needs two patients or more with a reference.")


@dataclass(frozen=True)
class Bin:
    mean_score: float
    positive: Estimate


def roc_curve(truth: Flags, scores: Floats) -> Floats:
    """Rows of false and true positive rate, from (0, 0) to (1, 1). Needs both classes."""
    levels, place = np.unique(-scores, return_inverse=True)
    counts = [
        np.cumsum(np.bincount(place[side], minlength=len(levels))) / side.sum() for side in (~truth, truth)
    ]
    points = np.vstack([[0, 0], np.column_stack(counts)])
    return points[np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))]


def brier_score(truth: Flags, scores: Floats, clusters: Clusters) -> Estimate:
    return mean_of((scores - truth) ** 2, clusters, (0, 1), TOO_FEW)


def calibration_bins(truth: Flags, scores: Floats, clusters: Clusters) -> list[Bin]:
    """Bins of about equal size. Equal scores share a bin."""
    count = int(np.clip(len(scores) // UNITS_IN_A_BIN, 2, MOST_BINS))
    place = np.searchsorted(np.quantile(scores, np.linspace(0, 1, count + 1)[1:-1]), scores)
    return [
        Bin(
            float(scores[inside].mean()),
            Proportion(truth[inside], clusters.among(inside)).estimate(if_empty=TOO_FEW),
        )
        for inside in (place == number for number in np.unique(place))
    ]
