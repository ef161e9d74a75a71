"""Limits that hold for several models at once, and so for whichever of them turns out best."""

from dataclasses import replace

import scipy

from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import Z95


def simultaneous(estimate: Estimate, tried: int, bounds: tuple[float, float]) -> Estimate:
    """Bonferroni's correction: each limit moves away from the value as the normal quantile does."""
    if tried < 2 or not estimate.defined:
        return estimate
    value, low, high = estimate.numbers
    stretch = -float(scipy.special.ndtri(0.025 / tried)) / Z95
    return replace(
        estimate,
        low=max(value - stretch * (value - low), min(bounds[0], low)),
        high=min(value + stretch * (high - value), max(bounds[1], high)),
        method=f"{estimate.method}, simultaneous for {tried} models",
    )
