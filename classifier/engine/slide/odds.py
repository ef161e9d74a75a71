"""From the detectors' values of a slide to the odds of its classes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

SLOPE_SD = 3  # a weak prior, in log odds for each standard deviation of a detector's values
# A detector never speaks against what it was taught to find. A useless one still puts slides in an order.
LEAST_SLOPE = 0.01
UNSEEN = -30.0  # the logit of a grade that no slide had

Floats = NDArray[np.float64]


def fit_odds(
    values: Floats, labels: NDArray[np.intp], finds: NDArray[np.bool_], positive: Sequence[bool]
) -> tuple[Floats, Floats]:
    """Slopes (detectors x classes) and a bias. `finds` says which classes each detector speaks for.

    The two sides weigh the same, and so do the grades of one side.
    """
    seen, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    sides = np.array(positive, dtype=int)[seen]
    weights = (len(labels) / (2 * np.bincount(sides)[sides] * counts))[classes]
    targets = np.eye(len(seen))[classes]
    centre, spread = values.mean(axis=0), values.std(axis=0).clip(min=1e-3)
    standard, count = (values - centre) / spread, len(finds)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slopes, bias = np.split(parameters, [count])
        logs = log_softmax((standard * slopes) @ finds[:, seen] + bias, axis=1)
        errors = weights[:, None] * (np.exp(logs) - targets)
        by_slope = (standard * (errors @ finds[:, seen].T)).sum(axis=0) + slopes / SLOPE_SD**2
        misfit = -weights @ (logs * targets).sum(axis=1) + np.sum((slopes / SLOPE_SD) ** 2) / 2
        return misfit, np.concatenate([by_slope, errors.sum(axis=0)])

    start = np.concatenate([np.ones(count), np.zeros(len(seen))])
    bounds = [(LEAST_SLOPE, None)] * count + [(None, None)] * len(seen)
    found = minimize(loss, start, jac=True, bounds=bounds).x
    slopes, bias = np.zeros(finds.shape), np.full(len(positive), UNSEEN)
    slopes[:, seen] = (found[:count] / spread)[:, None] * finds[:, seen]
    bias[seen] = found[count:] - centre @ slopes[:, seen]
    return slopes, bias
