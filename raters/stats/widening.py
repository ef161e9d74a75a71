"""From a test's usual interval to the one that is reported, and a p that agrees with it."""

import math
from dataclasses import replace

from scipy.special import stdtr, stdtrit

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags
from classifier.metrics.simultaneous import simultaneous
from classifier.plans.results import as_best_pair
from raters.stats.jackknife import KAPPA
from raters.stats.obuchowski_rockette import UNLIMITED_DF
from raters.stats.panel import Panel
from raters.stats.score_limits import Reach

Bounds = tuple[int, int]
SHARES, DIFFERENCES = (0, 1), (-1, 1)


def bounds_of(measure: str) -> tuple[Bounds, Bounds]:
    """Of a figure, and of the difference between two."""
    return ((-1, 1), (-2, 2)) if measure == KAPPA else (SHARES, DIFFERENCES)


def holding(estimate: Estimate, reach: Reach, what: str, bounds: Bounds = DIFFERENCES) -> Estimate:
    """`what` names the other interval, for the method."""
    value, low, high = estimate.numbers
    floor, ceiling = max(value - reach.below, bounds[0]), min(value + reach.above, bounds[1])
    if floor > low - 1e-12 and ceiling < high + 1e-12:
        return estimate
    method = f"{estimate.method}, widened to {what}"
    return replace(estimate, low=min(low, floor), high=max(high, ceiling), method=method)


def allowing_for_models(
    difference: Estimate, panel: Panel, own: dict[int, Reach], units: Flags, bounds: Bounds = DIFFERENCES
) -> Estimate:
    """Add the luck of a model's fits, and of its being chosen among several.

    `own` has, by each model's row, how far its own figure's doubt can move the difference.
    """
    value, low, high = difference.numbers
    for row, reach in own.items():
        if added := panel.variance_factor(row, units) - 1:
            low = value - math.sqrt((value - low) ** 2 + added * reach.below**2)
            high = value + math.sqrt((high - value) ** 2 + added * reach.above**2)
    if (low, high) != (difference.low, difference.high):
        method = f"{difference.method}, with the variance between fits"
        difference = replace(difference, low=max(low, bounds[0]), high=min(high, bounds[1]), method=method)
    tried = max((panel.tried[row] for row in own), default=1)
    return as_best_pair(difference, tried) if len(own) == 2 else simultaneous(difference, tried, bounds)


def p_after_widening(p: float, usual: Estimate, widened: Estimate, df: float = UNLIMITED_DF) -> float:
    """The test's statistic shrinks as much as the interval has grown towards zero."""
    value = usual.numbers[0]
    before, after = (abs(one.numbers[1 if value > 0 else 2] - value) for one in (usual, widened))
    return p if after <= before else 2 * float(stdtr(df, stdtrit(df, p / 2) * before / after))
