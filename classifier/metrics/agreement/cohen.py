"""Cohen's kappa between two sets of answers, with Fleiss, Cohen and Everitt's standard error."""

import math

import numpy as np

from classifier.metrics.agreement.linearised import NO_PAIRS, ONE_ANSWER, ONE_PATIENT, Linearised, around
from classifier.metrics.arrays import Floats, Indices
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.proportion import Proportion


def cohen_kappa(first: Indices, second: Indices, weights: Floats, patients: Indices) -> Estimate:
    """On the units that both answered. `weights` spans the whole scale, unused grades too."""
    both = (first >= 0) & (second >= 0)
    first, second, n = first[both], second[both], int(both.sum())
    if not n:
        return Estimate.undefined(NO_PAIRS)
    first_shares, second_shares = (np.bincount(one, minlength=len(weights)) / n for one in (first, second))
    chance = float(first_shares @ weights @ second_shares)
    clusters = Clusters(patients[both], int(patients.max()) + 1)
    count = clusters.patients
    if chance > 1 - 1e-12 or count == 1:
        return Estimate.undefined(ONE_PATIENT if count == 1 else ONE_ANSWER, n)

    observed = Proportion(weights[first, second], clusters)
    kappa = (observed.value - chance) / (1 - chance)
    expected = (weights @ second_shares)[first] + (weights @ first_shares)[second]
    terms = (observed.hits - (1 - kappa) * expected) / (1 - chance)
    found = Linearised(kappa, terms, clusters, observed, chance)
    # With one unit for each patient, Fleiss, Cohen and Everitt divide by n.
    variance = terms.var() / n if count == n else clusters.variance_of_mean(terms)
    return around(found, math.sqrt(variance), n, "Fleiss, Cohen and Everitt")
