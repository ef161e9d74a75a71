"""The network from its first pre-activations on, forwards and backwards, for a stack of trainings."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classifier.engine.mlp.turns import TURNS, quarter_length
from classifier.plans.recipes import Loss

CLASSES = 2


@dataclass(frozen=True)
class Network:
    """`first` is trainings x rows x width. `upper` has all later weights and biases of each in a row."""

    size: int
    layers: int
    width: int

    @property
    def _widths(self) -> list[int]:
        return [self.width] * (self.layers - 1) + [CLASSES]

    @property
    def upper_length(self) -> int:
        return (self.width + 1) * sum(self._widths)

    @property
    def parameters(self) -> int:
        return (self.size**2 + 1) * self.width + self.upper_length

    @property
    def multiply_adds(self) -> int:
        return self.width * (self.size**2 + sum(self._widths))

    def initial(self, seed: int) -> tuple[Tensor, Tensor]:
        """The first layer, on quarters, and `upper`: uniform, with a variance of one over the inputs.

        Drawn by numpy, so that a seed means the same weights on every device.
        """
        generator = np.random.default_rng(seed)

        def draw(inputs: int, *shape: int) -> Tensor:
            uniform = torch.from_numpy(generator.random(shape, dtype=np.float32))
            return uniform.sub_(0.5).mul_(math.sqrt(12 / inputs))

        first = draw(self.size**2, TURNS, quarter_length(self.size), self.width)
        return first, draw(self.width, self.upper_length)

    def split(self, upper: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Views of each layer's weights and biases."""
        parts = upper.split([(self.width + 1) * width for width in self._widths], dim=1)
        layers = [part.unflatten(1, (self.width + 1, -1)) for part in parts]
        return [(layer[:, :-1], layer[:, -1:]) for layer in layers]

    def forward(self, first: Tensor, upper: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each hidden layer's output, and the log odds: all that a softmax over two classes depends on."""
        *inner, (weights, biases) = self.split(upper)
        hidden = [_tanh_of_half(2 * first)]
        for inner_weights, inner_biases in inner:
            hidden.append(_tanh_of_half(torch.baddbmm(2 * inner_biases, hidden[-1], 2 * inner_weights)))
        return hidden, torch.baddbmm(biases.diff(), weights.diff().mT, hidden[-1].mT)[:, 0]

    def backward(
        self, hidden: list[Tensor], upper: Tensor, slopes: Tensor, of_first: Tensor, of_upper: Tensor
    ) -> None:
        """From the gradient of the log odds, write those of `first` and `upper`."""
        *inner, (weights, _) = self.split(upper)
        *of_inner, (of_weights, of_biases) = self.split(of_upper)
        both = torch.stack([-slopes, slopes], dim=1)
        of_weights.copy_((both @ hidden[-1]).mT)
        of_biases.copy_(both.sum(2)[:, None])
        delta = slopes[:, :, None] * weights.diff().mT
        for layer in reversed(range(len(inner))):
            _through_tanh(delta, hidden[layer + 1], delta)
            of_weights, of_biases = of_inner[layer]
            of_weights.copy_(hidden[layer].mT @ delta)
            of_biases.copy_(delta.sum(1, keepdim=True))
            delta = delta @ inner[layer][0].mT
        _through_tanh(delta, hidden[0], of_first)

    def sensitivity(self, first: Tensor, upper: Tensor) -> Tensor:
        """For one network: the gradient of each row's log odds with respect to its row of `first`."""
        hidden, odds = self.forward(first[None], upper[None])
        of_first = torch.empty_like(hidden[0])
        self.backward(hidden, upper[None], torch.ones_like(odds), of_first, torch.empty_like(upper[None]))
        return of_first[0]

    def probabilities(self, first: Tensor, upper: Tensor) -> np.ndarray:
        """For one network: rows x classes."""
        odds = self.forward(first[None], upper[None])[1][0].double()
        return torch.stack([-odds, odds], dim=1).sigmoid().cpu().numpy()


def mean_loss(loss: Loss, odds: Tensor, signs: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """With its gradient. A row's sign is 1 if it is positive and -1 if not; shares add up to one."""
    against = -signs * odds
    error = against.sigmoid()  # the probability of the wrong class, and so the error of both outputs
    if loss is Loss.MSE:
        each, slopes = error * error, 2 * error * error * (-against).sigmoid()
    else:
        each, slopes = -torch.nn.functional.logsigmoid(-against), error
    return (each * shares).sum(1, dtype=torch.float64), -signs * shares * slopes


def _tanh_of_half(doubled: Tensor) -> Tensor:
    """In place. On a CPU, torch's sigmoid is several times faster than its tanh."""
    return doubled.sigmoid_().mul_(2).sub_(1)


def _through_tanh(gradient: Tensor, output: Tensor, into: Tensor) -> None:
    torch.ops.aten.tanh_backward.grad_input(gradient, output, grad_input=into)
