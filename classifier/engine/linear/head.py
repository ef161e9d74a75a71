"""A linear head: all that a probe learns. It is stored as safetensors and scores with numpy alone."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from classifier.engine.arrays import Features
from classifier.engine.errors import EngineError
from oralsite.translation import gettext as _

FORMAT = "linear-head/1"


@dataclass(frozen=True, eq=False)
class LinearHead:
    """Two classes share one column of weights and one bias. With more, each has its own."""

    weights: NDArray[np.float64]
    bias: float | NDArray[np.float64]

    @property
    def size(self) -> int:
        return self.weights.size + np.size(self.bias)

    @property
    def multiplications(self) -> int:
        return self.weights.size

    def logits(self, features: Features) -> NDArray[np.float64]:
        """The log odds of the positive class, or a logit for each class. Features lie along the last axis."""
        if features.shape[-1] != len(self.weights):
            raise EngineError(
                _(
                    "This model takes %(expected)d features and was given %(given)d. Use the backbone "
                    "that it was trained with."
                )
                % {"expected": len(self.weights), "given": features.shape[-1]}
            )
        return features @ self.weights + self.bias

    def scores(self, features: Features) -> NDArray[np.float64]:
        """The probability of the positive class for each sample."""
        # The logistic function, in a form that cannot overflow.
        return np.exp(-np.logaddexp(0, -self.logits(features)))

    def probabilities(self, features: Features) -> NDArray[np.float64]:
        """Of each class, along the last axis."""
        if self.weights.ndim > 1:
            logits = self.logits(features)
            return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))
        scores = self.scores(features)
        return np.stack([1 - scores, scores], axis=-1)

    def to_bytes(self) -> bytes:
        tensors = {"weights": np.ascontiguousarray(self.weights), "bias": np.atleast_1d(self.bias)}
        return safetensors.numpy.save(tensors, metadata={"format": FORMAT})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            tensors = safetensors.numpy.load(data)
        except SafetensorError as error:
            raise EngineError(
                _("The model file is damaged (%(error)s). Restore it, or train again.") % {"error": error}
            ) from error
        if stored_format(data) != FORMAT or tensors.keys() != {"weights", "bias"}:
            raise EngineError(
                _(
                    "The model file was not saved by this version of oralsite. "
                    "Update oralsite, or train again."
                )
            )
        weights, bias = tensors["weights"], tensors["bias"]
        return cls(weights, bias if weights.ndim > 1 else float(bias[0]))


def stored_format(data: bytes) -> str | None:
    # safetensors reads metadata only from a path. Its header is a length, then that much JSON.
    length = int.from_bytes(data[:8], "little")
    metadata = json.loads(data[8 : 8 + length]).get("__metadata__") or {}
    return metadata.get("format")
