"""An ordinal regression by adjacent categories: the log odds of each grade against the one before it.

Every step has the same weights, plus a penalised part of its own. That gives one logit for each grade,
so it is stored, scored and mapped like any other linear head.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.preprocessing import StandardScaler

from classifier.engine.arrays import Features
from classifier.engine.errors import EngineError
from classifier.engine.linear.head import LinearHead
from oralsite.translation import gettext as _

OWN_SHARE = 0.25  # of a step's prior variance. At 0, all grades lie along one line.
UNSEEN_LOG_ODDS = -30  # of a grade without training samples, against its neighbours

Floats = NDArray[np.float64]


def fit_ordinal(
    features: Features, classes: ArrayLike, inverse_penalty: float, *, positive: Sequence[bool]
) -> LinearHead:
    """`positive` says of each grade, in order, which side it is on. Some grades may have no sample."""
    seen, labels = np.unique(np.asarray(classes, dtype=np.intp), return_inverse=True)
    sides = np.array(positive)[seen]
    if sides.all() or not sides.any():
        raise EngineError(_("Training needs both positive and negative samples. Add cases of both classes."))
    rows = features.astype(np.float64)
    scaler = StandardScaler(copy=False).fit(rows)
    # The sides weigh the same, so that 0.5 means what it does for a model of two sides.
    shares = np.where(sides, 0.5 / sides.sum(), 0.5 / (~sides).sum())
    ties = _ties(seen, np.where(sides, 2, -2) * shares) * np.sqrt(inverse_penalty)
    weights, bias = _fit(scaler.transform(rows), labels, (shares / np.bincount(labels))[labels], ties)
    weights /= scaler.scale_[:, None]
    bias -= scaler.mean_ @ weights
    grades = np.arange(len(positive))
    between = np.array([np.interp(grades, seen, one) for one in np.eye(len(seen))])
    return LinearHead(weights @ between, bias @ between + UNSEEN_LOG_ODDS * ~np.isin(grades, seen))


def _ties(places: NDArray[np.intp], contrast: Floats) -> Floats:
    """From independent parts to the grades' weights, scaled so that the sides' `contrast` has variance 1."""
    steps = (places > np.arange(places[0], places[-1])[:, None]).astype(np.float64)
    ties = np.vstack([np.sqrt(1 - OWN_SHARE) * steps.sum(axis=0), np.sqrt(OWN_SHARE) * steps])
    ties -= ties.mean(axis=1, keepdims=True)
    return ties / np.linalg.norm(ties @ contrast)


def _fit(rows: Floats, labels: NDArray[np.intp], shares: Floats, ties: Floats) -> tuple[Floats, Floats]:
    count, classes = len(rows), ties.shape[1]
    truth = np.eye(classes)[labels]

    def loss(values: Floats) -> tuple[float, Floats]:
        bias, parts = values[:classes], values[classes:].reshape(-1, len(ties))
        logs = log_softmax(rows @ (parts @ ties) + bias, axis=1)
        errors = (np.exp(logs) - truth) * shares[:, None]
        slopes = (errors.T @ rows).T @ ties.T + parts / count
        misfit = -shares @ logs[np.arange(count), labels]
        return misfit + np.sum(parts**2) / (2 * count), np.append(errors.sum(axis=0), slopes)

    start = np.zeros(classes + rows.shape[1] * len(ties))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 1000}).x
    return found[classes:].reshape(-1, len(ties)) @ ties, found[:classes]
