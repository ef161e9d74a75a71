"""Winograd's transforms between a batch of maps and its tiles' points.

Each is a sparse matrix times the pixels, which pads, cuts and transforms in one call.
Its transpose gives the gradient.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

TILE, SPAN = 4, 6  # pixels a side that a tile gives, and that it needs
POINTS = SPAN * SPAN
TILES_AT_ONCE = 400  # enough for efficient products, and few enough to stay in the processor's cache

# The paper's Bᵀ, G and Aᵀ.
OF_INPUTS = (
    (4, 0, -5, 0, 1, 0),
    (0, -4, -4, 1, 1, 0),
    (0, 4, -4, -1, 1, 0),
    (0, -2, -1, 2, 1, 0),
    (0, 2, -1, -2, 1, 0),
    (0, 4, 0, -5, 0, 1),
)
OF_WEIGHTS = np.array([(6, 0, 0), (-4, -4, -4), (-4, 4, -4), (1, 2, 4), (1, -2, 4), (0, 0, 24)]) / 24
OF_OUTPUTS = ((1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1))

_WEIGHTS_TO_POINTS = np.kron(OF_WEIGHTS, OF_WEIGHTS).astype(np.float32)


def weights_to_points(weights: Tensor) -> Tensor:
    """From outputs x inputs x 3 x 3 to points x outputs x inputs."""
    taps = weights.permute(2, 3, 0, 1).reshape(9, -1)
    return (torch.from_numpy(_WEIGHTS_TO_POINTS) @ taps).view(POINTS, *weights.shape[:2])


def gradient_of_weights(of_points: Tensor) -> Tensor:
    taps = torch.from_numpy(_WEIGHTS_TO_POINTS).T @ of_points.flatten(1)
    return taps.view(3, 3, *of_points.shape[1:]).permute(2, 3, 0, 1)


def batch_pieces(maps: Tensor) -> Iterator[tuple[slice, "Tiles"]]:
    samples, _, height, width = maps.shape
    inputs, outputs = _transforms(height, width)
    for first in range(0, samples, inputs.samples):
        count = min(inputs.samples, samples - first)
        yield slice(first, first + count), Tiles((count, height, width), inputs, outputs)


@dataclass(frozen=True)
class Tiles:
    """Of a few maps. Their points, and the products of those, are tiles x points x channels."""

    shape: tuple[int, int, int]  # samples, height and width
    inputs: "Transform"
    outputs: "Transform"

    @property
    def count(self) -> int:
        return self.shape[0] * self.inputs.tiles

    def to_points(self, maps: Tensor) -> Tensor:
        return self._from_maps(self.inputs, maps)

    def from_products(self, products: Tensor) -> Tensor:
        return self._to_maps(self.outputs, products)

    def gradient_of_products(self, of_outputs: Tensor) -> Tensor:
        return self._from_maps(self.outputs, of_outputs)

    def gradient_of_maps(self, of_points: Tensor) -> Tensor:
        return self._to_maps(self.inputs, of_points)

    def _from_maps(self, transform: "Transform", maps: Tensor) -> Tensor:
        pixels = maps.permute(0, 2, 3, 1).contiguous().flatten(0, 2)
        return _product(transform.to_points, self.count * POINTS, pixels).view(self.count, POINTS, -1)

    def _to_maps(self, transform: "Transform", points: Tensor) -> Tensor:
        pixels = _product(transform.to_pixels, math.prod(self.shape), points.flatten(0, 1))
        return pixels.view(*self.shape, -1).permute(0, 3, 1, 2)


class Transform:
    """Between points and pixels, for as many samples as go at once. Its first rows serve fewer."""

    def __init__(self, matrix: ArrayLike, margin: int, height: int, width: int) -> None:
        down, across = (_along(np.asarray(matrix), margin, side) for side in (height, width))
        rows = np.arange(len(down) * len(across)).reshape(-1, SPAN, len(across) // SPAN, SPAN)
        of_one = sparse.kron(sparse.csr_array(down), sparse.csr_array(across), "csr")
        self.tiles = rows.size // POINTS
        self.samples = max(1, TILES_AT_ONCE // self.tiles)
        by_tile = of_one[rows.swapaxes(1, 2).ravel()].astype(np.float32)
        by_tile.eliminate_zeros()
        self.to_points = sparse.block_diag([by_tile] * self.samples, "csr")
        self.to_pixels = self.to_points.T.tocsr()


@lru_cache(maxsize=16)
def _transforms(height: int, width: int) -> tuple[Transform, Transform]:
    return Transform(OF_INPUTS, 1, height, width), Transform(np.transpose(OF_OUTPUTS), 0, height, width)


def _along(matrix: NDArray[np.int_], margin: int, side: int) -> NDArray[np.float64]:
    """Points x pixels, along one side. What lies beyond its ends is left out, as zeros would be."""
    starts = range(0, side, TILE)
    whole = np.zeros((len(starts), SPAN, side + SPAN))
    for tile, start in enumerate(starts):
        whole[tile, :, start : start + matrix.shape[1]] = matrix
    return whole[..., margin : margin + side].reshape(-1, side)


def _product(matrix: sparse.csr_array, rows: int, dense: Tensor) -> Tensor:
    """Of the matrix's first rows. `embedding_bag` is torch's fastest sparse product on a processor."""
    starts = matrix.indptr[: rows + 1]
    columns, values = (torch.from_numpy(one[: starts[-1]]) for one in (matrix.indices, matrix.data))
    return embedding_bag(
        columns,
        dense,
        torch.from_numpy(starts),
        mode="sum",
        per_sample_weights=values,
        include_last_offset=True,
    )
