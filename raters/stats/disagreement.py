"""The units in order of how much raters and models disagree about them."""

import numpy as np

from classifier.metrics.arrays import Floats, Indices
from raters.stats.consensus import count_votes
from raters.stats.panel import Panel


def by_disagreement(panel: Panel) -> Indices:
    """Most first: on positive against negative, then on the raters' grades, then with the standard."""
    truth = panel.truth()
    wrong = ((panel.calls == 1 - truth) & (truth >= 0)).sum(axis=0)
    grades = _differing_pairs(panel.grades[panel.humans], len(panel.positive))
    return np.lexsort((-wrong, -grades, -_differing_pairs(panel.calls, 2)))


def _differing_pairs(answers: Indices, categories: int) -> Floats:
    votes = count_votes(answers, categories)
    pairs = votes.sum(axis=1) * (votes.sum(axis=1) - 1)
    return (pairs - (votes * (votes - 1)).sum(axis=1)) / np.maximum(pairs, 1)
