"""Who had the event by a horizon, and how well calls and scores foretold it, allowing for censoring.

A unit that was censored before the horizon is neither a case nor a control. Those still followed then
stand in for it, by the inverse of their probability of not being censored.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.metrics.auc_score_interval import auc_score_limits
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.quantiles import Z95, t95
from classifier.metrics.survival.curves import BEYOND_FOLLOW_UP
from classifier.metrics.survival.times import Times
from classifier.metrics.wilson import wilson
from oralsite.translation import gettext_noop

NO_CASES = gettext_noop("No case had the event by that time.")
NO_CONTROLS = gettext_noop("No case was free of the event at that time.")
ONE_SIDE_SHORT = gettext_noop("Either the positive or the negative calls were not followed for that long.")
NO_PAIRS = gettext_noop("No case with the event can be compared with one without it.")
WEIGHTED = "weighted for censoring"


@dataclass(frozen=True, eq=False)
class AtHorizon:
    """A `control` was free of the event at the horizon, or had died without it. The others weigh nothing.

    The weights add up to the number of units, unless the horizon lies beyond follow-up: `why` then says so.
    """

    case: Flags
    control: Flags
    weights: Floats
    why: str = ""

    @property
    def known(self) -> Flags:
        return self.case | self.control


def weights_at(times: Times, horizon: float) -> AtHorizon:
    """Censoring on the day of an event comes after it, so the cases' weights give the curve's risk."""
    case = times.event & (times.time <= horizon)
    control = ~case & (times.competing | (times.time >= horizon))
    time, _, hazard, _ = _censoring(times, ~case & ~control)
    followed = np.cumprod(np.append(1, 1 - hazard))
    chance = followed[np.searchsorted(time, np.minimum(times.time, horizon))]
    weights = np.divide(1, chance, out=np.zeros(len(times)), where=case | control)
    reached = len(times) and math.isclose(weights.sum(), len(times))
    return AtHorizon(case, control, weights, "" if reached else BEYOND_FOLLOW_UP)


def sensitivity_and_specificity(
    times: Times, calls: ArrayLike, clusters: Clusters, horizon: float
) -> tuple[Estimate, Estimate]:
    """Each side of the call has its own weights, since low grades are often discharged sooner."""
    positive, status = np.asarray(calls, dtype=bool), weights_at(times, horizon)
    weights, why = np.zeros(len(times)), status.why
    sides = [one for one in (positive, ~positive) if one.any()]
    for side in sides:
        own = weights_at(times.among(side), horizon)
        weights[side], why = own.weights, why or (own.why and ONE_SIDE_SHORT)

    def share(hits: Flags, among: Flags, if_empty: str) -> Estimate:
        if why or not among.any():
            return Estimate.undefined(why or if_empty, int(among.sum()))
        value, _, size = _weighted_mean(hits[among], weights[among], clusters.among(among))
        # The censored units' calls are known too, so the share is surer than its weighted units suggest.
        terms = weights * among * (hits - value) / weights[among].sum()
        for side in sides:
            terms[side] += _through_the_weights(times.among(side), ~status.known[side], terms[side])
        if not status.known.all() and (error := math.hypot(*clusters.sums(terms))) > 1e-9:
            caution = (Z95 / t95(max(clusters.among(among).patients - 1, 1))) ** 2
            most = clusters.among(among | ~status.known).patients
            size = max(size, min(value * (1 - value) / error**2 * caution, most))
        method = f"Wilson with an effective n, {WEIGHTED}"
        return Estimate.around(value, *wilson(value, size), n=int(among.sum()), method=method)

    return share(positive, status.case, NO_CASES), share(~positive, status.control, NO_CONTROLS)


def auc_at(
    times: Times, scores: ArrayLike, clusters: Clusters, horizon: float, strata: ArrayLike | None = None
) -> Estimate:
    """The chance that a case outscores a control, a tie counting half. With `strata`, within each."""
    risk, status = np.asarray(scores, dtype=float), weights_at(times, horizon)
    n = int(status.known.sum())
    if why := status.why or (
        NO_CASES if not status.case.any() else "" if status.control.any() else NO_CONTROLS
    ):
        return Estimate.undefined(why, n)
    groups = np.zeros(len(risk)) if strata is None else np.asarray(strata)
    right, pairs = np.zeros(len(risk)), np.zeros(len(risk))
    for group in np.unique(groups):
        cases, controls = status.case & (groups == group), status.control & (groups == group)
        for own, others, sign in ((cases, controls, 1), (controls, cases, -1)):
            pairs[own] = status.weights[others].sum()
            right[own] = _weight_below(sign * risk[own], sign * risk[others], status.weights[others])
    if not pairs.any():
        return Estimate.undefined(NO_PAIRS, n)
    (value, pulls, positives), (_, other_pulls, negatives) = (
        _weighted_mean(right[side] / pairs[side], (status.weights * pairs)[side], clusters.among(side))
        for side in (status.case & (pairs > 0), status.control & (pairs > 0))
    )
    error = math.hypot(*pulls + other_pulls)
    floor, ceiling = auc_score_limits(value, positives, negatives)
    low, high = max(min(value - Z95 * error, floor), 0), min(max(value + Z95 * error, ceiling), 1)
    method = f"DeLong by patient, {WEIGHTED}, widened to Newcombe's score interval"
    return Estimate.around(value, low, high, n=n, method=method, se=error)


def _censoring(times: Times, lost: Flags) -> tuple[Floats, Indices, Floats, Indices]:
    """The distinct times, each unit's place among them, and at each the hazard of loss and who is left."""
    time, step = np.unique(times.time, return_inverse=True)
    losses = np.bincount(step, lost, len(time))
    later = len(times) - np.cumsum(np.bincount(step, minlength=len(time)))
    return time, step, losses / np.maximum(later + losses, 1), later


def _through_the_weights(times: Times, lost: Flags, terms: Floats) -> Floats:
    """How far each unit moves a sum of weighted terms by its part in the estimate of the weights."""
    _, step, hazard, later = _censoring(times, lost)
    mean_later = (terms.sum() - np.cumsum(np.bincount(step, terms))) / np.maximum(later, 1)
    return lost * mean_later[step] - np.append(0, np.cumsum(mean_later * hazard))[step + lost]


def _weighted_mean(
    values: Flags | Floats, weights: Floats, clusters: Clusters
) -> tuple[float, Floats, float]:
    """The mean, each patient's pull on it, and how many independent units would tell as much."""
    shares = weights / weights.sum()
    value = float(np.clip(shares @ values, 0, 1).round(14))
    pulls = clusters.sums(shares * (values - value))
    worst, best = (1 / float(one @ one) for one in (clusters.sums(shares), shares))
    if clusters.patients in (1, clusters.units) or (variance := float(pulls @ pulls)) < 1e-18:
        return value, pulls, worst
    measured = float(shares @ (values - value) ** 2) / variance
    caution = (t95(clusters.units - 1) / t95(clusters.patients - 1)) ** 2
    return value, pulls, max(worst, min(measured, best) * caution)


def _weight_below(scores: Floats, others: Floats, weights: Floats) -> Floats:
    order = np.argsort(others)
    running = np.append(0, np.cumsum(weights[order]))
    below, up_to = np.searchsorted(others[order], scores), np.searchsorted(others[order], scores, "right")
    return (running[below] + running[up_to]) / 2
