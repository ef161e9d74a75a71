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


def fisher_limits(value: float, error: float, patients: int) -> tuple[float, float]:
    """Agreement cannot pass 1, so most of its doubt lies below it. Limits on Fisher's z lean that way."""
    middle, half = math.atanh(value), t95(patients - 1) * error / (1 - value**2)
    return math.tanh(middle - half), math.tanh(middle + half)


def around(found: Linearised, error: float, n: int, method: str, floor: int = -1) -> Estimate:
    middle, radius = (1 + floor) / 2, (1 - floor) / 2
    place, patients = (found.value - middle) / radius, found.clusters.patients
    if abs(place) > 1 - 1e-12 or error < 1e-9:
        # Units that all agree alike show no spread, which is not certainty.
        low, high = ((limit - found.chance) / (1 - found.chance) for limit in found.observed.limits())
        method = "Wilson limits of the raw agreement"
    else:
        low, high = (middle + radius * limit for limit in fisher_limits(place, error / radius, patients))
        method += ", on Fisher's z" + (", clustered by patient" if patients < found.clusters.units else "")
    return Estimate.around(found.value, max(low, floor), min(high, 1), n=n, method=method, se=error)
