"""Logistic and Cox regression with a ridge penalty, by Newton's method.

statsmodels gives no errors for a penalised fit, and a combination needs some hundred fits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.clusters import Clusters

PENALTY = 1  # the precision of a normal prior on each coefficient
MOST_STEPS = 100


class Likelihood(NamedTuple):
    log: float
    scores: Floats  # each case's share of the gradient
    information: Floats


@dataclass(frozen=True, eq=False)
class Regression:
    coefficients: Floats
    inverse: Floats  # of the penalised information
    scores: Floats

    def errors(self, clusters: Clusters) -> Floats:
        """The larger of the usual error and the sandwich's, which allows for a patient's several cases."""
        pulls = self.scores @ self.inverse
        sandwich = np.array([np.sum(clusters.sums(one) ** 2) for one in pulls.T])
        return np.sqrt(np.maximum(np.diag(self.inverse), sandwich))


def logistic(x: Floats, truth: Flags, penalty: float = PENALTY) -> Regression:
    """The last coefficient is the intercept, which has no penalty."""
    columns = np.column_stack([x, np.ones(len(x))])

    def likelihood(weights: Floats) -> Likelihood:
        logits = columns @ weights
        fitted = scipy.special.expit(logits)
        return Likelihood(
            -float(np.logaddexp(0, np.where(truth, -logits, logits)).sum()),
            columns * (truth - fitted)[:, None],
            columns.T @ (columns * (fitted * (1 - fitted))[:, None]),
        )

    return _maximise(likelihood, np.append(np.full(x.shape[1], penalty), 0))


class Cox:
    """Proportional hazards, with Efron's handling of ties."""

    def __init__(self, x: Floats, time: Floats, event: Flags) -> None:
        self.x, self.event = x, event
        self.times, self.slot = np.unique(time, return_inverse=True)
        # One entry for each event: its time's slot, and the share of the tied events that has left by then.
        self.at = np.sort(self.slot[event])
        self.tied = np.bincount(self.at, minlength=len(self.times))
        self.gone = (np.arange(len(self.at)) - np.searchsorted(self.at, self.at)) / self.tied[self.at]

    def fit(self, penalty: float = PENALTY) -> Regression:
        return _maximise(self._likelihood, np.full(self.x.shape[1], float(penalty)))

    def baseline(self, coefficients: Floats, times: Floats) -> Floats:
        """The cumulative hazard by each time, of a case whose columns are all zero."""
        steps = 1 / self._at_risk(np.exp(self.x @ coefficients)[:, None])[:, 0]
        return np.append(0, np.cumsum(steps))[np.searchsorted(self.times[self.at], times, "right")]

    def _likelihood(self, coefficients: Floats) -> Likelihood:
        x, linear = self.x, self.x @ coefficients
        ratio = np.exp(linear - linear.max())[:, None]
        total = self._at_risk(ratio)
        mean = self._at_risk(ratio * x) / total
        expected, expected_mean = (
            ratio * self._while_at_risk(1 / total),
            ratio * self._while_at_risk(mean / total),
        )
        mean_at_own = self._by_slot(mean, self.at)[self.slot] / np.maximum(self.tied, 1)[self.slot, None]
        return Likelihood(
            float((linear[self.event] - linear.max()).sum() - np.log(total).sum()),
            self.event[:, None] * (x - mean_at_own) - expected * x + expected_mean,
            x.T @ (expected * x) - mean.T @ mean,
        )

    def _at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over the cases still at risk."""
        still = np.cumsum(self._by_slot(values, self.slot)[::-1], axis=0)[::-1]
        leaving = self._by_slot(values[self.event], self.slot[self.event])
        return still[self.at] - self.gone[:, None] * leaving[self.at]

    def _while_at_risk(self, values: Floats) -> Floats:
        """For each case, the sum over the events at which it was at risk."""
        up_to = np.cumsum(self._by_slot(values, self.at), axis=0)
        missed = self._by_slot(values * self.gone[:, None], self.at)
        return up_to[self.slot] - self.event[:, None] * missed[self.slot]

    def _by_slot(self, values: Floats, slots: np.ndarray) -> Floats:
        sums = np.zeros((len(self.times), values.shape[1]))
        np.add.at(sums, slots, values)
        return sums


def _maximise(likelihood: Callable[[Floats], Likelihood], penalties: Floats) -> Regression:
    def penalised(found: Likelihood, at: Floats) -> float:
        return found.log - float(penalties @ at**2) / 2

    weights = np.zeros(len(penalties))
    here = likelihood(weights)
    for _ in range(MOST_STEPS):
        inverse = np.linalg.pinv(here.information + np.diag(penalties)).astype(float)
        step = inverse @ (here.scores.sum(axis=0) - penalties * weights)
        if np.abs(step).max(initial=0) < 1e-7:
            break
        while not penalised(there := likelihood(weights + step), weights + step) >= penalised(here, weights):
            step /= 2
        weights, here = weights + step, there
    return Regression(weights, inverse, here.scores)
