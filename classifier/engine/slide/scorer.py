"""All that a model of slides learns. It is stored as safetensors, and scores with numpy alone."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.special import softmax

from classifier.engine.bags import Bag
from classifier.engine.recipes import FORMATS
from classifier.engine.slide.key_tiles import pooled, tile_values
from classifier.engine.training import Explained, Probabilities
from classifier.plans.recipes import Recipe


@dataclass(frozen=True, eq=False)
class SlideScorer:
    """Each detector gives every tile a value. A slide's logits are linear in the means of the highest."""

    detectors: NDArray[np.float32]  # detectors x features
    shares: NDArray[np.float64]  # of a slide's tiles, that each detector averages
    slopes: NDArray[np.float64]  # detectors x classes
    bias: NDArray[np.float64]

    @property
    def size(self) -> int:
        return self.detectors.size + self.slopes.size + self.bias.size

    @property
    def multiplications(self) -> int:
        return self.detectors.size

    def probabilities(self, of_key_tiles: NDArray[np.float64]) -> Probabilities:
        return softmax(of_key_tiles @ self.slopes + self.bias, axis=-1)

    def explain(self, bag: Bag) -> Explained:
        """A tile's evidence is what a slide would get if all its tiles were like that one."""
        places, values = tile_values(bag, self.detectors)
        logits = values.T @ self.slopes + self.bias
        each = logits if len(self.bias) > 2 else logits[:, 1] - logits[:, 0]
        evidence = np.full(bag.shape + each.shape[1:], np.nan, dtype=np.float32)
        evidence[*places.T] = each
        return Explained(self.probabilities(pooled(values, self.shares)), evidence)

    def to_bytes(self) -> bytes:
        tensors = {name: np.ascontiguousarray(one) for name, one in asdict(self).items()}
        return safetensors.numpy.save(tensors, metadata={"format": FORMATS[Recipe.SLIDE]})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**safetensors.numpy.load(data))


def is_scorer(tensors: Mapping[str, NDArray[np.generic]], classes: int) -> bool:
    shapes = {name: one.shape for name, one in tensors.items()}
    if len(detectors := shapes.get("detectors", ())) != 2:
        return False
    count = detectors[0]
    wanted = {"detectors": detectors, "shares": (count,), "slopes": (count, classes), "bias": (classes,)}
    return shapes == wanted
