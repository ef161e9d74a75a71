"""3 x 3 convolutions with a quarter of the multiplications: F(4 x 4, 3 x 3) of Lavin and Gray (2016).

A map is cut into tiles, and each is transformed to 36 points. The convolution is then one matrix product
for each point. On an x86 processor, torch's own is already as fast as multiplying allows.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn

from classifier.engine.kernels.transforms import POINTS, batch_pieces, gradient_of_weights, weights_to_points

# Below these, the transforms cost more than they save.
LEAST_CHANNELS, LEAST_SIDE = 64, 7
MOST_THREADS = 8  # its products are too small to share among many
USUAL = {"kernel_size": (3, 3), "stride": (1, 1), "padding": (1, 1), "dilation": (1, 1), "groups": 1}

_direct = ContextVar("direct", default=False)


def use_winograd(model: nn.Module) -> None:
    """In place, wherever it gains. The weights and their names stay as they are."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if not is_x86 or torch.get_num_threads() > MOST_THREADS:
        return
    for layer in model.modules():
        if (
            type(layer) is nn.Conv2d
            and layer.weight.is_cpu
            and layer.padding_mode == "zeros"
            and min(layer.in_channels, layer.out_channels) >= LEAST_CHANNELS
            and all(getattr(layer, name) == value for name, value in USUAL.items())
        ):
            layer.__class__ = Winograd


@contextmanager
def direct_convolutions() -> Iterator[None]:
    """As the network was published, for counting its operations."""
    token = _direct.set(True)
    try:
        yield
    finally:
        _direct.reset(token)


class Winograd(nn.Conv2d):
    _kept: tuple[int, Tensor] | None = None  # the weights' count of changes, and their points

    def forward(self, input: Tensor) -> Tensor:
        if _direct.get() or torch.is_autocast_enabled("cpu") or min(input.shape[2:]) < LEAST_SIDE:
            return super().forward(input)
        if torch.is_grad_enabled() and (input.requires_grad or self.weight.requires_grad):
            self._kept = None
            output = _Trainable.apply(input, self.weight)
        else:
            if self._kept is None or self._kept[0] != self.weight._version:
                self._kept = self.weight._version, weights_to_points(self.weight).mT.contiguous()
            output = _convolved(input, self._kept[1])
        return output if self.bias is None else output.add_(self.bias[:, None, None])


class _Trainable(torch.autograd.Function):
    """It keeps what a direct convolution keeps, and transforms that again for the gradients."""

    @staticmethod
    def forward(context: Any, maps: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(maps, weights)
        return _convolved(maps, weights_to_points(weights).mT)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor | None]:
        maps, weights = context.saved_tensors
        for_maps, for_weights = context.needs_input_grad
        at_points = weights_to_points(weights)
        of_maps, of_points = [], torch.empty_like(at_points)
        for piece, tiles in batch_pieces(maps):
            of_products = tiles.gradient_of_products(gradients[0][piece])
            if for_maps:
                of_maps.append(tiles.gradient_of_maps(_times(of_products, at_points)))
            if for_weights:
                points = tiles.to_points(maps[piece]).transpose(0, 1)
                of_points.baddbmm_(of_products.permute(1, 2, 0), points, beta=1 if piece.start else 0)
        return (
            torch.cat(of_maps) if for_maps else None,
            gradient_of_weights(of_points) if for_weights else None,
        )


def _convolved(maps: Tensor, at_points: Tensor) -> Tensor:
    pieces = batch_pieces(maps)
    return torch.cat(
        [tiles.from_products(_times(tiles.to_points(maps[piece]), at_points)) for piece, tiles in pieces]
    )


def _times(points: Tensor, matrices: Tensor) -> Tensor:
    """Tiles x points x channels, each point by its own matrix."""
    products = points.new_empty(len(points), POINTS, matrices.shape[-1])
    torch.bmm(points.transpose(0, 1), matrices, out=products.transpose(0, 1))
    return products
