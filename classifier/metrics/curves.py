"""A score's ROC curve."""

import numpy as np

from classifier.metrics.arrays import Flags, Floats

MOST_POINTS = 200


def roc_curve(truth: Flags, scores: Floats) -> Floats:
    """Rows of false and true positive rate, from (0, 0) to (1, 1). Needs both classes."""
    levels, place = np.unique(-scores, return_inverse=True)
    counts = [
        np.cumsum(np.bincount(place[side], minlength=len(levels))) / side.sum() for side in (~truth, truth)
    ]
    points = np.vstack([[0, 0], np.column_stack(counts)])
    return points[np.unique(np.linspace(0, len(points) - 1, MOST_POINTS).round().astype(int))]
