"""The mean of a measurement, with Student's interval over patients."""

import math

from classifier.metrics.arrays import Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import t95


def mean_of(values: Floats, clusters: Clusters, bounds: tuple[float, float], if_too_few: str) -> Estimate:
    if clusters.patients < 2:
        return Estimate.undefined(if_too_few, clusters.units)
    mean, half = (
        float(values.mean()),
        t95(clusters.patients - 1) * math.sqrt(clusters.variance_of_mean(values)),
    )
    low, high = max(mean - half, bounds[0]), min(mean + half, bounds[1])
    return Estimate.around(mean, low, high, n=clusters.units, method="Student's t, clustered by patient")
