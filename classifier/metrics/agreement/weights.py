"""How much two grades count as agreeing: 1 for the same grade, 0 for the furthest apart."""

from enum import StrEnum

import numpy as np

from classifier.metrics.arrays import Floats


class Weights(StrEnum):
    UNWEIGHTED = "unweighted"
    LINEAR = "linear"
    QUADRATIC = "quadratic"

    def matrix(self, categories: int) -> Floats:
        if self is Weights.UNWEIGHTED:
            return np.eye(categories)
        return by_distance(np.arange(categories, dtype=float), 1 if self is Weights.LINEAR else 2)


def by_distance(positions: Floats, power: int) -> Floats:
    distance = np.abs(np.subtract.outer(positions, positions)) ** power
    return 1 - distance / (distance.max() or 1)


def by_rank(votes: Floats) -> Floats:
    """Krippendorff's ordinal metric: two grades are as far apart as the answers that lie between them."""
    totals = votes[votes.sum(axis=1) >= 2].sum(axis=0)
    return by_distance(np.cumsum(totals) - totals / 2, 2)
