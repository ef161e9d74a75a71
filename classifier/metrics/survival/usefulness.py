"""Whether predicted risks can be believed and acted on, allowing for censoring and for deaths."""

import math
from dataclasses import replace

import numpy as np

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.between_fits import Folds, with_variance_between_fits
from classifier.metrics.calibration import Bin
from classifier.metrics.clusters import Clusters
from classifier.metrics.confusion import Counts
from classifier.metrics.estimate import Estimate
from classifier.metrics.performance import Performance
from classifier.metrics.proportion import Proportion
from classifier.metrics.quantiles import Z95
from classifier.metrics.survival.curves import cumulative_incidence
from classifier.metrics.survival.horizon import WEIGHTED, auc_at, sensitivity_and_specificity, weights_at
from classifier.metrics.survival.times import Times
from oralsite.translation import gettext_noop

MOST_BINS = 5
UNITS_IN_A_BIN = 25
NOT_FOR_RISK = gettext_noop("It is not given for a risk, where some cases are censored.")
NOBODY = gettext_noop("There is no such case with follow-up.")


def risk_among(chosen: Flags, times: Times, clusters: Clusters, horizon: float) -> Estimate:
    if not chosen.any():
        return Estimate.undefined(NOBODY)
    return cumulative_incidence(times.among(chosen), clusters.among(chosen)).risk_by(horizon)


def performance_at(
    times: Times, called: Flags, scores: Floats, patients: list[int], horizon: float, folds: Folds
) -> Performance:
    """The counts are of those whose state at the horizon is known. The figures allow for the others."""
    clusters, status = Clusters.of(patients), weights_at(times, horizon)
    sensitivity, specificity = sensitivity_and_specificity(times, called, clusters, horizon)
    missed, none = risk_among(~called, times, clusters, horizon), Estimate.undefined(NOT_FOR_RISK, len(times))
    return Performance(
        counts=Counts.of(status.case[status.known], called[status.known]),
        sensitivity=sensitivity,
        specificity=specificity,
        accuracy=none,
        balanced_accuracy=_mean(sensitivity, specificity),
        d=none,
        auc=auc_at(times, scores, clusters, horizon, folds.strata),
        ppv=risk_among(called, times, clusters, horizon),
        npv=_linear(missed, -1, 1),
        f1=none,
    ).with_variance_between_fits(folds.variance_factor(patients))


def paired_difference_at(
    times: Times, first: Flags, second: Flags, patients: list[int], horizon: float, folds: Folds
) -> Estimate:
    """Of the balanced accuracies: Wald's limits, with one disagreement added each way to each side."""
    clusters, status = Clusters.of(patients), weights_at(times, horizon)
    one, other = (
        _mean(*sensitivity_and_specificity(times, each, clusters, horizon)) for each in (first, second)
    )
    if one.value is None or other.value is None:
        return other if one.defined else one
    gains, pulls, added = (first.astype(float) - second) * np.where(status.case, 1, -1), 0.0, 0.0
    for side in (status.case, status.control):
        shares = side * status.weights / status.weights[side].sum()
        pulls += clusters.sums(shares * (gains - shares @ gains))  # type: ignore[assignment]
        added += 2 / (1 / float(shares @ shares) + 2) ** 2
    value, half = one.value - other.value, Z95 * math.sqrt(np.sum(np.square(pulls)) + added) / 2
    method = f"adjusted Wald by patient, {WEIGHTED}"
    found = Estimate.around(value, max(value - half, -1), min(value + half, 1), n=one.n, method=method)
    return with_variance_between_fits(found, folds.variance_factor(patients), (-1, 1))


def risk_bins(times: Times, risks: Floats, clusters: Clusters, horizon: float) -> list[Bin]:
    """Groups of about equal size. One that nobody was followed in until the horizon is left out."""
    count = int(np.clip(len(risks) // UNITS_IN_A_BIN, 2, MOST_BINS))
    place = np.searchsorted(np.quantile(risks, np.linspace(0, 1, count + 1)[1:-1]), risks)
    groups = (place == number for number in np.unique(place))
    bins = [Bin(float(risks[one].mean()), risk_among(one, times, clusters, horizon)) for one in groups]
    return [one for one in bins if one.positive.defined]


def observed_to_expected(times: Times, risks: Floats, clusters: Clusters, horizon: float) -> Estimate:
    """Below 1, the predicted risks are too high."""
    observed = risk_among(np.ones(len(times), dtype=bool), times, clusters, horizon)
    return _linear(observed, 1 / float(risks.mean()), 0) if observed.defined else observed


def net_benefit_at(
    times: Times, called: Flags, threshold: float, clusters: Clusters, horizon: float
) -> Estimate:
    """Vickers' form for censored data: from the share that is called positive, and the risk among those."""
    odds, share = threshold / (1 - threshold), Proportion(called, clusters)
    method = "MOVER on the limits of the share called and of their risk"
    if not called.any():
        most = share.limits()[1]
        return Estimate.around(0, -odds * most, most, n=len(times), method=method)
    if not (risk := risk_among(called, times, clusters, horizon)).defined:
        return risk
    gain, *gains = _linear(risk, 1 + odds, -odds).numbers
    moves = np.sort([share.value * np.subtract(gains, gain), gain * np.subtract(share.limits(), share.value)])
    value, (below, above) = share.value * gain, np.linalg.norm(moves, axis=0)
    return Estimate.around(value, value - below, value + above, n=len(times), method=method)


def _linear(estimate: Estimate, slope: float, offset: float) -> Estimate:
    if not estimate.defined:
        return estimate
    value, *limits = (offset + slope * one for one in estimate.numbers)
    return replace(estimate, value=value, low=min(limits), high=max(limits), se=None)


def _mean(first: Estimate, second: Estimate) -> Estimate:
    if not (first.defined and second.defined):
        return Estimate.undefined(first.why or second.why, first.n + second.n)
    values, lows, highs = np.array([first.numbers, second.numbers]).T
    value, method = values.mean(), f"combined Wilson limits, {WEIGHTED}"
    low, high = value - math.hypot(*values - lows) / 2, value + math.hypot(*highs - values) / 2
    return Estimate.around(value, low, high, n=first.n + second.n, method=method)
