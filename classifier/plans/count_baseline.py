"""The count-only baseline. The highest of many scores is high by chance, so more counts as more positive."""

import numpy as np

from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.between_fits import REFIT


def scores_from_counts(counts: Indices, truth: Flags, folds: Indices, learns: Flags) -> Floats | None:
    """A score passes one half between the two classes' typical counts, among the other folds' units.

    Only units marked in `learns` have a say. None where all counts are equal, or a fold lacks a class.
    """
    if len(np.unique(counts)) < 2:
        return None
    scores = np.empty(len(counts))
    for fold in np.unique(folds):
        known = learns if fold == REFIT else learns & (folds != fold)
        classes = counts[known & truth], counts[known & ~truth]
        if not all(map(len, classes)):
            return None
        between = np.exp(np.mean([np.log(one).mean() for one in classes]))
        # Halfway between two whole numbers, so that leaving one patient out seldom moves it.
        cut = np.floor(between + 1e-9) + 0.5
        scores[folds == fold] = counts[folds == fold] / (counts[folds == fold] + cut)
    return scores
