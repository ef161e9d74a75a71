"""A model and a rater at one resolution.

Few grades tie many pairs of cases, and a tie counts half. So the same ability gives a lower AUC in grades
than in scores, and a comparison of the two would measure the form, not the reader.
"""

from collections.abc import Sequence

import numpy as np

from classifier.metrics.arrays import Flags, Floats, Indices
from raters.stats.panel import MOST_GRADES, Panel


def comparable_ranks(panel: Panel, first: int, second: int, truth: Indices) -> Floats:
    """The ranks of two rows. Of a model and a rater, the finer is cut into the steps of the coarser."""
    rows = [first, second]
    ranks = np.array([panel.ranks(row, truth) for row in rows])
    if panel.human[first] == panel.human[second] or all(_gives_only_grades(panel, row) for row in rows):
        return ranks
    answered = panel.answered(first) & panel.answered(second) & (truth >= 0) & np.isfinite(ranks).all(axis=0)
    return at_one_resolution(ranks, answered, [panel.comparable_units(row) for row in rows])


def at_one_resolution(both: Floats, answered: Flags, comparable: Sequence[Sequence[Flags]]) -> Floats:
    """`comparable` has, for each of the two, the sets of units that it can rank together."""
    ranks = both.copy()
    steps = [len(np.unique(one[answered])) for one in ranks]
    coarse, fine = np.argsort(steps)
    if 1 < steps[coarse] <= MOST_GRADES and steps[coarse] < steps[fine]:
        for units in comparable[fine]:
            if (answered & units).any():
                ranks[fine, units] = _cut(ranks[fine], ranks[coarse], answered & units)[units]
    return ranks


def _cut(fine: Floats, coarse: Floats, among: Flags) -> Floats:
    """Each step gets as many units as `coarse` gave it. Equal scores stay together; the truth has no say."""
    steps, counts = np.unique(coarse[among], return_counts=True)
    ordered = np.sort(fine[among])
    places = (np.searchsorted(ordered, fine) + np.searchsorted(ordered, fine, "right")) / 2
    return np.where(np.isfinite(fine), steps[np.searchsorted(np.cumsum(counts)[:-1], places)], np.nan)


def _gives_only_grades(panel: Panel, row: int) -> bool:
    graded = panel.grades[row] >= 0
    return len(panel.positive) <= MOST_GRADES and bool(graded.any()) and not panel.has_scores(row)
