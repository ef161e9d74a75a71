"""Agreement among several raters, with Gwet's standard errors, which allow missing reads.

`votes[unit, category]` counts raters, and every unit has a vote. Each coefficient is linearised: it is the
mean of one term for each unit, so its variance is that of a mean, and clusters by patient like one.
"""

import math
from collections.abc import Callable

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.agreement.linearised import NO_PAIRS, ONE_ANSWER, ONE_PATIENT, Linearised, around
from classifier.metrics.arrays import Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.proportion import Proportion

Coefficient = Callable[[Floats, Floats, Clusters], Linearised]


def raw_agreement(votes: Floats, weights: Floats, clusters: Clusters) -> Linearised:
    return _beyond_chance(np.zeros(len(votes)), votes, weights, clusters)


def fleiss_kappa(votes: Floats, weights: Floats, clusters: Clusters) -> Linearised:
    # A unit read once says nothing about agreement, but still shows how often each category is used.
    shares = votes / votes.sum(axis=1, keepdims=True)
    return _beyond_chance(shares @ (weights @ shares.mean(axis=0)), votes, weights, clusters)


def gwet_ac(votes: Floats, weights: Floats, clusters: Clusters) -> Linearised:
    shares, count = votes / votes.sum(axis=1, keepdims=True), len(weights)
    chance = weights.sum() / (count * (count - 1)) * (shares @ (1 - shares.mean(axis=0)))
    return _beyond_chance(chance, votes, weights, clusters)


def krippendorff_alpha(votes: Floats, weights: Floats, clusters: Clusters) -> Linearised:
    paired = votes.sum(axis=1) >= 2
    votes, clusters = votes[paired], clusters.among(paired)
    size = votes.sum(axis=1) / votes.sum(axis=1).mean()
    observed = Proportion(_agreeing_pairs(votes, weights), clusters)
    pooled, shares = float((observed.hits * size).mean()), votes.sum(axis=0) / votes.sum()
    chance = float(shares @ weights @ shares)
    uncorrected = (pooled - chance) / (1 - chance)
    chance_by_unit = votes @ (weights @ shares) * len(votes) / votes.sum() - chance * (size - 1)
    alpha = uncorrected + (1 - uncorrected) / float(votes.sum())
    corrected = chance + alpha * (1 - chance)
    terms = observed.hits * size - corrected * (size - 1) - 2 * (1 - uncorrected) * chance_by_unit
    return Linearised(alpha, terms / (1 - chance), clusters, observed, chance)


def why_undefined(coefficient: Coefficient, votes: Floats, clusters: Clusters) -> str:
    paired = votes.sum(axis=1) >= 2
    if not paired.any():
        return NO_PAIRS
    needs_variety = coefficient in (fleiss_kappa, krippendorff_alpha) or votes.shape[1] == 1
    if (
        needs_variety
        and coefficient is not raw_agreement
        and np.count_nonzero(votes[paired].sum(axis=0)) == 1
    ):
        return ONE_ANSWER
    return ONE_PATIENT if clusters.among(paired).patients == 1 else ""


def estimate(coefficient: Coefficient, votes: Floats, weights: Floats, clusters: Clusters) -> Estimate:
    """n counts the units with two votes or more."""
    n = int((votes.sum(axis=1) >= 2).sum())
    if why := why_undefined(coefficient, votes, clusters):
        return Estimate.undefined(why, n)
    found = coefficient(votes, weights, clusters)
    error = math.sqrt(found.clusters.variance_of_mean(found.terms))
    return around(found, error, n, "Gwet", floor=0 if coefficient is raw_agreement else -1)


def _agreeing_pairs(votes: Floats, weights: Floats) -> Floats:
    reads = votes.sum(axis=1)
    return np.clip((votes * (votes @ weights - 1)).sum(axis=1) / (reads * (reads - 1)), 0, 1)


def _beyond_chance(chance_by_unit: Floats, votes: Floats, weights: Floats, clusters: Clusters) -> Linearised:
    paired = votes.sum(axis=1) >= 2
    observed = Proportion(_agreeing_pairs(votes[paired], weights), clusters.among(paired))
    chance = float(chance_by_unit.mean())
    value = (observed.value - chance) / (1 - chance)
    terms = -2 * (1 - value) * (chance_by_unit - chance)
    terms[paired] += (observed.hits - chance) * len(votes) / paired.sum()
    return Linearised(value, terms / (1 - chance), clusters, observed, chance)
