"""Vickers and Elkin's net benefit: true positives for each case, less false ones at the threshold's odds."""

import numpy as np

from classifier.metrics.arrays import Flags
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion
from oralsite.translation import gettext_noop

THRESHOLDS = tuple(step / 20 for step in range(1, 20))
ONE_CLASS = gettext_noop("It needs positive and negative cases.")


def net_benefit(
    truth: Flags, called: Flags, threshold: float, clusters: Clusters, prevalence: Proportion
) -> Estimate:
    """At one `prevalence` for all, so that those who read different cases can be compared."""
    if truth.all() or not truth.any():
        return Estimate.undefined(ONE_CLASS, clusters.units)
    found, mistaken = (Proportion(called[side], clusters.among(side)) for side in (truth, ~truth))
    odds, share = threshold / (1 - threshold), prevalence.value
    value = share * found.value - odds * (1 - share) * mistaken.value
    slopes = (
        (found, share),
        (mistaken, -odds * (1 - share)),
        (prevalence, found.value + odds * mistaken.value),
    )
    moves = np.sort([slope * np.subtract(one.limits(), one.value) for one, slope in slopes])
    below, above = np.linalg.norm(moves, axis=0)
    return Estimate.around(
        value, value - below, value + above, n=clusters.units, method="MOVER on Wilson limits"
    )
