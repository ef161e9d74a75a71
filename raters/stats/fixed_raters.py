"""Two sides' means over the raters at hand, and their difference: only the cases are taken as random."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.quantiles import t95
from raters.stats.jackknife import KAPPA
from raters.stats.mcnemar import mean_gain
from raters.stats.score_limits import Meeting, Reach, score_reaches
from raters.stats.widening import Bounds, bounds_of, holding

FEWEST_PATIENTS, FEWEST_DISAGREEING = 20, 3
METHOD = "Jackknife by patient, for these raters only"


@dataclass(frozen=True)
class FixedContrast:
    """A jackknife cannot find the spread of disagreements that it hardly saw: that `is_scant`."""

    first: Estimate
    second: Estimate
    difference: Estimate
    is_scant: bool


def for_these_raters(meetings: Sequence[Meeting], measure: str, clusters: Clusters) -> FixedContrast:
    """`clusters` are of the units behind any of the meetings."""
    (first, second), reaches = _pseudo_values(meetings, measure, clusters), score_reaches(meetings, measure)
    gains, n, (of_figure, of_gap) = first - second, clusters.units, bounds_of(measure)
    difference = holding(_student(gains, n, of_gap), reaches.difference, "MOVER's limits", of_gap)
    differing = _graded_otherwise(meetings) if measure == KAPPA else np.abs(gains) > 1e-9
    is_scant = bool(differing.sum() < FEWEST_DISAGREEING or len(gains) < FEWEST_PATIENTS)
    if is_scant or len(meetings) == 1:
        adjusted = mean_gain(gains, Clusters.of(np.arange(len(gains))), if_empty="")
        difference = holding(difference, Reach.of(adjusted), "Bonett and Price's interval", of_gap)
    return FixedContrast(
        holding(_student(first, n, of_figure), reaches.first, "score limits", of_figure),
        holding(_student(second, n, of_figure), reaches.second, "score limits", of_figure),
        difference,
        is_scant,
    )


def _graded_otherwise(meetings: Sequence[Meeting]) -> Flags:
    """By patient. Through the chance term, one such patient would move the pseudo-values of all."""
    return np.any([one.clusters.sums(one.answers[0] != one.answers[1]) for one in meetings], axis=0)


def _pseudo_values(meetings: Sequence[Meeting], measure: str, clusters: Clusters) -> Floats:
    """`values[side, patient]`, whose mean and standard error are those of the side's figure."""
    figures = [one.figures(measure) for one in meetings]
    values = np.mean([[side.value for side in one] for one in figures], axis=0)
    without = np.mean([[side.without for side in one] for one in figures], axis=0)[:, clusters.sizes > 0]
    return values[:, np.newaxis] + (clusters.patients - 1) * (without.mean(axis=1, keepdims=True) - without)


def _student(pseudo_values: Floats, n: int, bounds: Bounds) -> Estimate:
    value = float(np.clip(pseudo_values.mean().round(12), *bounds))
    error = float(pseudo_values.std(ddof=1)) / math.sqrt(len(pseudo_values))
    half = t95(len(pseudo_values) - 1) * error
    return Estimate.around(
        value, *np.clip([value - half, value + half], *bounds), n=n, method=METHOD, se=error
    )
