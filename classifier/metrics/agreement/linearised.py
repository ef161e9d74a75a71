"""A coefficient of agreement as the mean of one term for each unit, and its interval."""

import math
from dataclasses import dataclass

from classifier.metrics.arrays import Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion
from classifier.metrics.quantiles import t95
from oralsite.translation import gettext_noop

NO_PAIRS = gettext_noop("Nothing was graded by two raters.")
ONE_ANSWER = gettext_noop(
    "All that was graded twice or more got the same answer, so agreement cannot be told from chance."
)
ONE_PATIENT = gettext_noop("Only one patient was graded by two raters, which is too few for an interval.")


@dataclass(frozen=True)
class Linearised:
    value: float
    terms: Floats
    clusters: Clusters
    observed: Proportion
    chance: float


def around(found: Linearised, error: float, n: int, method: str, floor: int = -1) -> Estimate:
    """Agreement cannot pass 1, so most of its doubt lies below it. Limits on Fisher's z lean that way."""
    middle, radius = (1 + floor) / 2, (1 - floor) / 2
    place, patients = (found.value - middle) / radius, found.clusters.patients
    if abs(place) > 1 - 1e-12 or error < 1e-9:
        # Units that all agree alike show no spread, which is not certainty.
        low, high = ((limit - found.chance) / (1 - found.chance) for limit in found.observed.limits())
        method = "Wilson limits of the raw agreement"
    else:
        half = t95(patients - 1) * error / radius / (1 - place**2)
        low, high = (middle + radius * math.tanh(math.atanh(place) + step) for step in (-half, half))
        method += ", on Fisher's z" + (", clustered by patient" if patients < found.clusters.units else "")
    return Estimate.around(found.value, max(low, floor), min(high, 1), n=n, method=method, se=error)
