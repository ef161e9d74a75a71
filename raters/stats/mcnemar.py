"""Whether one of two is right more often than the other, on the same units."""

import math

import numpy as np
from scipy.special import bdtr, gammaln

from classifier.metrics import Estimate
from classifier.metrics.arrays import Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.quantiles import Z95


def mcnemar(gains: Floats, clusters: Clusters) -> float:
    """The two-sided exact p. A unit's gain is 1 where only the first is right, and -1 for the second.

    If neither is better, each patient's net gain is as likely to have either sign. With one unit for each
    patient, that is McNemar's binomial test.
    """
    net = np.rint(clusters.sums(gains)).astype(int)
    sizes, patients = np.unique(np.abs(net[net != 0]), return_counts=True)
    lesser = min(net[net > 0].sum(), -net[net < 0].sum())
    if len(sizes) == 1:
        return min(1.0, 2 * float(bdtr(lesser // sizes[0], patients[0], 0.5)))
    chances = np.ones(1)
    for size, count in zip(sizes, patients, strict=True):
        ahead, spaced = np.arange(count + 1), np.zeros(size * count + 1)
        ways = gammaln(count + 1) - gammaln(ahead + 1) - gammaln(count - ahead + 1)
        spaced[::size] = np.exp(ways - count * math.log(2))
        chances = np.convolve(chances, spaced[: lesser + 1])[: lesser + 1]
    return min(1.0, 2 * float(chances.sum()))


def mean_gain(gains: Floats, clusters: Clusters, *, if_empty: str) -> Estimate:
    """Bonett and Price's interval: Wald's, after adding one disagreement each way."""
    if not len(gains):
        return Estimate.undefined(if_empty)
    n = clusters.effective_n(gains)
    centre, square = n * gains.mean() / (n + 2), (n * np.mean(gains**2) + 2) / (n + 2)
    half = Z95 * math.sqrt((square - centre**2) / (n + 2))
    method = "Bonett and Price" + ("" if clusters.patients == clusters.units else ", with an effective n")
    return Estimate.around(
        gains.mean(), max(centre - half, -1), min(centre + half, 1), n=len(gains), method=method
    )
