"""The interval of a statistic of two proportions: balanced accuracy, D, or a paired difference."""

from collections.abc import Callable

import numpy as np

from classifier.metrics.arrays import Floats
from classifier.metrics.bootstrap import percentile_limits, resampled_sums
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion

Statistic = Callable[[Floats, Floats], Floats]

# A bootstrap cannot draw errors it never saw: it collapses at 16 of 16, and is too narrow just short of it.
FEWEST_PATIENTS_TO_RESAMPLE = 5

_RADII = np.linspace(0, 1, 9)[:, np.newaxis]
_ANGLES = np.radians(np.arange(360))


def combine(statistic: Statistic, first: Proportion, second: Proportion, *, n: int) -> Estimate:
    """Estimate `statistic(first, second)`. Both proportions hold units, and share their patient slots."""
    value = float(statistic(np.array(first.value), np.array(second.value)))
    if _can_resample(first) and _can_resample(second):
        low, high = _bootstrap_limits(statistic, first, second)
        if not np.isclose(low, high):
            return Estimate.around(value, low, high, n=n, method="bootstrap of patients")
    low, high = _wilson_limits(statistic, first, second)
    return Estimate.around(value, low, high, n=n, method="combined Wilson limits")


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


def _wilson_limits(statistic: Statistic, first: Proportion, second: Proportion) -> tuple[float, float]:
    """The statistic's range over an ellipse whose half-axes reach the two Wilson intervals' limits.

    For a sum or a difference of independent proportions this is Newcombe's square-and-add interval.
    The inside is searched too, because D does not rise steadily with either proportion.
    """
    tilt = np.arcsin(_correlation(first, second))
    values = statistic(
        _towards_limits(first, _RADII * np.cos(_ANGLES)),
        _towards_limits(second, _RADII * np.sin(_ANGLES + tilt)),
    )
    return float(np.nanmin(values)), float(np.nanmax(values))


def _towards_limits(share: Proportion, steps: Floats) -> Floats:
    """Step -1 is the lower Wilson limit, 0 the proportion itself, and 1 the upper limit."""
    low, high = share.limits()
    return np.interp(steps, [-1, 0, 1], [low, share.value, high])


def _correlation(first: Proportion, second: Proportion) -> float:
    """Zero unless patients count in both proportions, as with a lesion and the normal mucosa beside it."""
    one, other = first.clusters.residuals(first.hits), second.clusters.residuals(second.hits)
    scale = np.linalg.norm(one) * np.linalg.norm(other)
    if scale < 1e-12:
        return 0.0
    # A handful of patients can line up perfectly by luck, which would flatten the ellipse to a line.
    patients = first.clusters.slots
    return float(one @ other / scale) * (patients - 2) / patients
