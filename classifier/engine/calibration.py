"""Platt's calibration, for any number of classes: one slope, and an offset for each class."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from classifier.engine.arrays import Pixels
from classifier.engine.training import Explained, Model, Outcome, Probabilities


@dataclass(frozen=True)
class Calibration:
    slope: float
    offsets: list[float]

    @classmethod
    def fit(cls, probabilities: Probabilities, labels: NDArray[np.intp]) -> Self:
        """Platt's softened targets keep the slope finite where the tuning patients are all called rightly."""
        logs, classes = _logs(probabilities), probabilities.shape[1]
        counts = np.bincount(labels, minlength=classes)[labels, None]
        targets = (np.eye(classes)[labels] * counts + 1) / (counts + classes)

        def loss(values: NDArray[np.float64]) -> float:
            return -float((targets * log_softmax(values[0] * logs + values[1:], axis=1)).mean())

        # A slope above zero keeps the order of the scores.
        bounds = [(0.01, 100), (0, 0)] + [(-20, 20)] * (classes - 1)
        slope, *offsets = minimize(loss, np.eye(classes + 1)[0], bounds=bounds).x.tolist()
        return cls(slope, offsets)

    def __call__(self, probabilities: Probabilities) -> Probabilities:
        return softmax(self.slope * _logs(probabilities) + self.offsets, axis=-1)

    def applied_to(self, outcome: Outcome) -> Outcome:
        return replace(outcome, train=self(outcome.train), tune=self(outcome.tune), test=self(outcome.test))


@dataclass(frozen=True)
class Calibrated(Model):
    model: Model
    calibration: Calibration

    @property
    def parameters(self) -> int:
        return self.model.parameters

    def flops(self, sample: Pixels) -> int:
        return self.model.flops(sample)

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        return (
            Explained(self.calibration(one.probabilities), one.evidence)
            for one in self.model.explain(samples)
        )


def _logs(probabilities: Probabilities) -> Probabilities:
    return np.log(probabilities.clip(min=1e-15))
