"""Vickers and Elkin's net benefit: true positives for each case, less false ones at the threshold's odds."""

import math

import numpy as np

from classifier.metrics.arrays import Flags
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion
from oralsite.translation import gettext_noop

THRESHOLDS = tuple(step / 20 for step in range(1, 20))
TOO_FEW = gettext_noop("It needs two patients or more with a reference.")


def net_benefit(truth: Flags, called: Flags, threshold: float, clusters: Clusters) -> Estimate:
    """The interval joins the Wilson limits of the two shares, so it has a width without a false positive."""
    if clusters.patients < 2:
        return Estimate.undefined(TOO_FEW, clusters.units)
    odds = threshold / (1 - threshold)
    found, mistaken = Proportion(called & truth, clusters), Proportion(called & ~truth, clusters)
    gain_below, gain_above = np.abs(np.subtract(found.limits(), found.value))
    loss_below, loss_above = odds * np.abs(np.subtract(mistaken.limits(), mistaken.value))
    gains, losses = (clusters.residuals(one.hits) for one in (found, mistaken))
    correlation = float(gains @ losses) / max(float(np.linalg.norm(gains) * np.linalg.norm(losses)), 1e-18)

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    value = found.value - odds * mistaken.value
    low, high = value - joined(gain_below, loss_above), value + joined(gain_above, loss_below)
    return Estimate.around(value, low, high, n=clusters.units, method="MOVER on Wilson limits")
