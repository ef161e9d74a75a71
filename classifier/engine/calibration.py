"""Scores as probabilities at the dataset's prevalence, without moving the operating point."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from classifier.engine.arrays import Pixels
from classifier.engine.bags import Bag
from classifier.engine.training import Explained, Model, Outcome, Probabilities

LEAST_PROBABILITY = 1e-15
LOG_SLOPE_SD = 2  # a weak prior, for a side of the threshold on which no tuning sample lies


@dataclass(frozen=True)
class Calibration:
    """Platt's straight line in log odds, bent at the threshold.

    In every fit the raw score `cut` becomes `threshold`, so one threshold gives all fits their raw calls.
    """

    cut: float
    threshold: float
    slopes: list[float]  # below the cut, and above it
    positive: list[bool]  # of each class

    @classmethod
    def fit(
        cls,
        probabilities: Probabilities,
        labels: NDArray[np.intp],
        positive: Sequence[bool],
        *,
        cut: float,
        threshold: float,
    ) -> Self:
        """Platt's softened targets keep a slope finite where the tuning patients are all called rightly."""
        start, truth = cls(cut, threshold, [1, 1], list(positive)), np.array(positive)[labels]
        targets = np.where(truth, 1 - 1 / (truth.sum() + 2), 1 / ((~truth).sum() + 2))

        def loss(log_slopes: NDArray[np.float64]) -> float:
            logits = replace(start, slopes=np.exp(log_slopes).tolist())._logits(probabilities)
            misfit = np.sum(np.logaddexp(0, logits) - targets * logits)
            return float(misfit + np.sum((log_slopes / LOG_SLOPE_SD) ** 2) / 2)

        return replace(start, slopes=np.exp(minimize(loss, np.zeros(2), bounds=[(-5, 5)] * 2).x).tolist())

    def __call__(self, probabilities: Probabilities) -> Probabilities:
        """The grades of one side keep their proportions."""
        logits = self._logits(probabilities)
        factors = expit(np.stack([-logits, logits], axis=-1)) / self._sides(probabilities)
        return probabilities.clip(min=LEAST_PROBABILITY) * factors[..., np.array(self.positive, dtype=int)]

    def applied_to(self, outcome: Outcome) -> Outcome:
        return replace(outcome, train=self(outcome.train), tune=self(outcome.tune), test=self(outcome.test))

    def _sides(self, probabilities: Probabilities) -> Probabilities:
        return probabilities.clip(min=LEAST_PROBABILITY) @ np.eye(2)[np.array(self.positive, dtype=int)]

    def _logits(self, probabilities: Probabilities) -> NDArray[np.float64]:
        past_cut = np.log(self._sides(probabilities)) @ [-1, 1] - logit(self.cut)
        return logit(self.threshold) + np.where(past_cut < 0, *self.slopes) * past_cut


@dataclass(frozen=True)
class StraightCalibration:
    """As the first release stored it: one slope, and an offset for each class."""

    slope: float
    offsets: list[float]
    threshold: float | None = None  # a loaded model's, once that is settled

    def __call__(self, probabilities: Probabilities) -> Probabilities:
        return softmax(self.slope * np.log(probabilities.clip(min=LEAST_PROBABILITY)) + self.offsets, axis=-1)


def read_calibration(stored: Mapping[str, Any]) -> Calibration | StraightCalibration:
    return StraightCalibration(**stored) if "offsets" in stored else Calibration(**stored)


@dataclass(frozen=True)
class Calibrated(Model):
    model: Model
    calibration: Calibration | StraightCalibration

    @property
    def parameters(self) -> int:
        return self.model.parameters

    def flops(self, sample: Pixels) -> int:
        return self.model.flops(sample)

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        return map(self._calibrated, self.model.explain(samples))

    def explain_bag(self, bag: Bag) -> Explained:
        return self._calibrated(self.model.explain_bag(bag))

    def _calibrated(self, raw: Explained) -> Explained:
        return Explained(self.calibration(raw.probabilities), raw.evidence)
