"""The intervals of the two statistics of sensitivity and specificity: balanced accuracy and D."""

import math
from collections.abc import Callable

import numpy as np

from classifier.metrics.arrays import Floats
from classifier.metrics.bootstrap import percentile_limits, resampled_sums
from classifier.metrics.estimate import Estimate
from classifier.metrics.figure_of_merit import figure_of_merit
from classifier.metrics.proportion import Proportion

Statistic = Callable[[Floats, Floats], Floats]
Limits = Callable[[Proportion, Proportion], tuple[float, float]]

# A bootstrap cannot draw errors it never saw: it collapses at 16 of 16, and is too narrow just short of it.
FEWEST_PATIENTS_TO_RESAMPLE = 5
GRID_STEPS = 41


def balanced_accuracy(sensitivity: Proportion, specificity: Proportion) -> Estimate:
    """Both proportions hold units, and share their patient slots."""
    return _combine(_mean, _square_and_add, sensitivity, specificity)


def d_of(sensitivity: Proportion, specificity: Proportion) -> Estimate:
    """Needs a right call, since D has no value at the origin."""
    return _combine(figure_of_merit, _d_over_the_box, sensitivity, specificity)


def _mean(first: Floats, second: Floats) -> Floats:
    return (first + second) / 2


def _combine(statistic: Statistic, fall_back: Limits, first: Proportion, second: Proportion) -> Estimate:
    value = float(statistic(np.array(first.value), np.array(second.value)))
    n = first.clusters.units + second.clusters.units
    if _can_resample(first) and _can_resample(second):
        low, high = _bootstrap_limits(statistic, first, second)
        if not np.isclose(low, high):
            return Estimate.around(value, low, high, n=n, method="bootstrap of patients")
    return Estimate.around(value, *fall_back(first, second), n=n, method="combined Wilson limits")


def _can_resample(share: Proportion) -> bool:
    with_hits = np.count_nonzero(share.clusters.sums(share.hits > 0))
    with_misses = np.count_nonzero(share.clusters.sums(share.hits < 1))
    return bool(min(with_hits, with_misses) >= FEWEST_PATIENTS_TO_RESAMPLE)


def _bootstrap_limits(statistic: Statistic, first: Proportion, second: Proportion) -> tuple[float, float]:
    per_patient = np.column_stack(
        [
            first.clusters.sums(first.hits),
            first.clusters.sizes,
            second.clusters.sums(second.hits),
            second.clusters.sizes,
        ]
    )
    first_hits, first_units, second_hits, second_units = resampled_sums(per_patient).T
    # A rare draw holds no unit of one class: it has no value, and is passed over.
    with np.errstate(invalid="ignore"):
        resampled = statistic(first_hits / first_units, second_hits / second_units)
    return percentile_limits(resampled, len(per_patient))


def _square_and_add(first: Proportion, second: Proportion) -> tuple[float, float]:
    """Newcombe's limits for the mean of two proportions, but for the one towards the nearer end of the scale.

    With one or two errors that limit falls short of the truth, so it is the mean of the two Wilson limits.
    """
    values, (lows, highs) = (
        np.array([first.value, second.value]),
        np.transpose([first.limits(), second.limits()]),
    )
    value, correlation = float(values.mean()), _correlation(first, second)

    def reach(distances: Floats, is_nearer: bool) -> float:
        cross = 2 * (1 if is_nearer else correlation) * distances.prod()
        return math.sqrt(max(distances @ distances + cross, 0)) / 2

    return max(value - reach(values - lows, value < 0.5), 0), min(
        value + reach(highs - values, value > 0.5), 1
    )


def _d_over_the_box(first: Proportion, second: Proportion) -> tuple[float, float]:
    """The inside is searched too, because D does not rise steadily with either proportion."""
    across, up = (np.linspace(*one.limits(), GRID_STEPS) for one in (first, second))
    values = figure_of_merit(across[:, np.newaxis], up)
    return float(np.nanmin(values)), min(float(np.nanmax(values)), 1)


def _correlation(first: Proportion, second: Proportion) -> float:
    """Zero unless patients count in both proportions, as with a lesion and the normal mucosa beside it."""
    one, other = first.clusters.residuals(first.hits), second.clusters.residuals(second.hits)
    scale = np.linalg.norm(one) * np.linalg.norm(other)
    if scale < 1e-12:
        return 0.0
    # A handful of patients can line up perfectly by luck, which would leave no interval.
    patients = first.clusters.slots
    return float(one @ other / scale) * (patients - 2) / patients
