"""A trained network in pixel space, ready for new samples, and its gradient maps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from classifier.engine.arrays import Pixels
from classifier.engine.errors import EngineError
from classifier.engine.mlp.inputs import grey, scaled
from classifier.engine.mlp.network import Network
from classifier.engine.recipes import FORMATS
from classifier.engine.tensor_files import pack, unpack
from classifier.engine.training import Evidence, Explained, Model, Probabilities
from classifier.plans.recipes import Recipe
from oralsite.translation import gettext as _

FORMAT = FORMATS[Recipe.MLP]
MAP_CELLS = 8  # a side


def gradient_maps(images: Tensor, gradients: Tensor) -> list[Evidence]:
    """To first order, the log odds lost if a cell were painted over with the sample's mean grey.

    Times the number of cells, which puts it on the scale of a whole sample, like the other models' maps.
    `gradients` is pixels x images.
    """
    lost = (images - images.mean((1, 2), keepdim=True)) * gradients.T.reshape(images.shape)
    cells = torch.nn.functional.adaptive_avg_pool2d(lost, MAP_CELLS) * len(gradients)
    return list(cells.float().cpu().numpy())


@dataclass(frozen=True, eq=False)
class Mlp(Model):
    """It scores on the CPU."""

    network: Network
    weights: Tensor  # of the first layer: pixels x width
    biases: Tensor
    upper: Tensor

    @property
    def parameters(self) -> int:
        return self.network.parameters

    def flops(self, sample: Pixels) -> int:
        return 2 * self.network.multiply_adds

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        for image, first in map(self._enter, samples):
            gradients = self.weights @ self.network.sensitivity(first, self.upper).T
            yield Explained(
                self.network.probabilities(first, self.upper)[0], *gradient_maps(image, gradients)
            )

    def probabilities(self, samples: Iterable[Pixels]) -> Probabilities:
        rows = [self.weights[:0], *(first for _, first in map(self._enter, samples))]
        return self.network.probabilities(torch.cat(rows), self.upper)

    def to_bytes(self) -> bytes:
        return pack({"weights": self.weights, "biases": self.biases, "upper": self.upper}, FORMAT)

    @classmethod
    def from_bytes(cls, network: Network, data: bytes) -> Self:
        model = cls(network, **unpack(data, FORMAT))
        expected = (network.size**2, network.width), (network.upper_length,)
        if (model.weights.shape, model.upper.shape) != expected:
            raise EngineError(
                _("The model file belongs to an MLP of another shape. Restore it, or train again.")
            )
        return model

    def _enter(self, sample: Pixels) -> tuple[Tensor, Tensor]:
        image = scaled(grey(sample, self.network.size)[None], self.weights.dtype, self.weights.device)
        return image, torch.addmm(self.biases, image.flatten(1), self.weights)
