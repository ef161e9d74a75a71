"""One answer for each unit from several raters'. `answers[rater, unit]` is a category, or below 0."""

from dataclasses import dataclass

import numpy as np

from classifier.metrics.arrays import Floats, Indices
from raters.stats.codes import MISSING

MOST_STEPS = 2000
TOLERANCE = 1e-9


def count_votes(answers: Indices, categories: int) -> Floats:
    """`votes[unit, category]`."""
    _, units = np.nonzero(answers >= 0)
    cells = np.bincount(units * categories + answers[answers >= 0], minlength=answers.shape[1] * categories)
    return cells.reshape(answers.shape[1], categories).astype(float)


def majority(answers: Indices, categories: int) -> Indices:
    """What more than half of those who answered said. Otherwise MISSING: a tie is not broken."""
    votes = count_votes(answers, categories)
    return np.where(2 * votes.max(axis=1) > votes.sum(axis=1), votes.argmax(axis=1), MISSING)


@dataclass(frozen=True)
class DawidSkene:
    """`errors[rater, true, said]` and `posterior[unit, true]` are probabilities."""

    prevalence: Floats
    errors: Floats
    posterior: Floats
    log_likelihood: float

    @property
    def likeliest(self) -> Indices:
        return np.where(self.posterior.max(axis=1) > 0.5 + 1e-6, self.posterior.argmax(axis=1), MISSING)


def dawid_skene(answers: Indices, categories: int) -> DawidSkene:
    """Expectation-maximisation from the shares of the votes, which ties each class to its category."""
    raters, units = answers.shape
    read = (answers >= 0).any(axis=0)
    posterior = np.zeros((units, categories))
    if not read.any():
        return DawidSkene(np.zeros(categories), np.zeros((raters, categories, categories)), posterior, 0)
    said = (answers.T[read, :, np.newaxis] == np.arange(categories)).reshape(read.sum(), -1).astype(float)
    belief = count_votes(answers, categories)[read]
    belief /= belief.sum(axis=1, keepdims=True)
    likelihood, tiny = -np.inf, np.finfo(float).tiny
    for _ in range(MOST_STEPS):
        prevalence = belief.mean(axis=0)
        counts = (belief.T @ said).reshape(categories, raters, categories)
        errors = counts / np.maximum(counts.sum(axis=2, keepdims=True), tiny)
        joint = said @ np.log(errors.reshape(categories, -1).T + tiny) + np.log(prevalence + tiny)
        total = np.logaddexp.reduce(joint, axis=1, keepdims=True)
        belief, before, likelihood = np.exp(joint - total), likelihood, float(total.sum())
        if likelihood - before < TOLERANCE * len(belief):
            break
    posterior[read] = belief
    return DawidSkene(prevalence, errors.transpose(1, 0, 2), posterior, likelihood)
