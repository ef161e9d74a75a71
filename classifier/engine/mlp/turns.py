"""Products with all four rotations of every sample, without ever storing a rotated copy.

Cut a square into four quarters that a rotation maps onto each other. Rotating then only renumbers the
quarters, so a product with the four rotations is a cyclic correlation of length four. Like a Fourier
transform, `correlate` gets its sixteen block products from five.
"""

from functools import cache

import torch
from torch import Tensor

TURNS = 4

_LEFT = ((1, 1, 1, 1), (1, -1, 1, -1), (1, 0, -1, 0), (-1, 1, 1, -1), (1, 1, -1, -1))
_RIGHT = ((1, 1, 1, 1), (1, -1, 1, -1), (1, 1, -1, -1), (0, 1, 0, -1), (1, 0, -1, 0))
_OUT = (
    (0.25, 0.25, 0.5, 0.5, 0),
    (0.25, -0.25, -0.5, 0, 0.5),
    (0.25, 0.25, -0.5, -0.5, 0),
    (0.25, -0.25, 0.5, 0, -0.5),
)


def as_left(blocks: Tensor) -> Tensor:
    return _mix(_LEFT, blocks)


def as_right(blocks: Tensor) -> Tensor:
    return _mix(_RIGHT, blocks)


def correlate(left: Tensor, right: Tensor) -> Tensor:
    """From `as_left(a)` and `as_right(b)`: block s is the sum over r of a[(r + s) % 4] @ b[r]."""
    return _mix(_OUT, left @ right)


def quarter_length(size: int) -> int:
    return size * size // TURNS + size % 2 + 1


def quarters(images: Tensor) -> Tensor:
    """4 x images x `quarter_length`, with a constant input for the biases. Inner products are kept."""
    size = images.shape[-1]
    inputs = torch.cat([images.flatten(1), images.new_ones(len(images), 1)], dim=1)
    cut = torch.stack([inputs.index_select(1, part) for part in _positions(size, images.device)])
    cut[..., size * size // TURNS :] /= 2
    return cut


def whole(weights: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Weights on quarters (4 x `quarter_length` x units) as those on pixels (pixels x units), and biases."""
    shared = weights.clone()
    shared[:, size * size // TURNS :] /= 2
    joined = weights.new_zeros(size * size + 1, weights.shape[-1])
    for positions, part in zip(_positions(size, weights.device), shared, strict=True):
        joined.index_add_(0, positions, part)
    return joined[:-1], joined[-1]


@cache
def _positions(size: int, device: torch.device) -> Tensor:
    grid = torch.arange(size * size).view(size, size)
    # No rotation moves the constant, or the middle pixel of an odd square: each quarter has half of them.
    fixed = torch.tensor([size * size // 2] * (size % 2) + [size * size])
    parts = [grid.rot90(turn)[: (size + 1) // 2, : size // 2].flatten() for turn in range(TURNS)]
    return torch.stack([torch.cat([part, fixed]) for part in parts]).to(device)


@cache
def _matrix(rows: tuple[tuple[float, ...], ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.tensor(rows, dtype=dtype, device=device)


def _mix(rows: tuple[tuple[float, ...], ...], blocks: Tensor) -> Tensor:
    mixed = _matrix(rows, blocks.dtype, blocks.device) @ blocks.flatten(1)
    return mixed.unflatten(1, blocks.shape[1:])
