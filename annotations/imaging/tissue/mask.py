"""Where a picture holds tissue, on a grid of small square cells from its top left corner."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

MASK_VERSION = 1
HEADER = struct.Struct("<BIII")  # the version, the picture's width and height, and a cell's side
MOST_CELLS = 2048  # along the longer side, however large the picture is
LEAST_SHARE = 0.1  # of a sample, for it to count as tissue
ROWS_AT_ONCE = 128

Cells = NDArray[np.bool_]
Boxes = Sequence[tuple[int, int, int, int]] | NDArray[np.integer]  # x, y, width, height


@dataclass(frozen=True, eq=False)
class TissueMask:
    """Lengths are in the picture's own pixels. The last row and column of cells may reach past its edge."""

    width: int
    height: int
    cell: int
    cells: Cells

    @classmethod
    def filled(cls, width: int, height: int, cell: int | None = None, *, tissue: bool = True) -> Self:
        cell = cell or max(4, -(-max(width, height) // 256))
        return cls(width, height, cell, np.full((-(-height // cell), -(-width // cell)), tissue))

    @property
    def area(self) -> int:
        """In square pixels."""
        return round(self._up_to(np.array(self.width), np.array(self.height)).item())

    def shares(self, boxes: Boxes) -> NDArray[np.float64]:
        """How much of each box is tissue, from 0 to 1."""
        x, y, width, height = np.asarray(boxes).reshape(-1, 4).T
        right, bottom = x + width, y + height
        inside = (
            self._up_to(right, bottom) - self._up_to(x, bottom) - self._up_to(right, y) + self._up_to(x, y)
        )
        return (inside / (width * height)).clip(0, 1)

    def holds(self, boxes: Boxes) -> Cells:
        """Which boxes count as tissue."""
        return self.shares(boxes) >= LEAST_SHARE

    def grid(self, lefts: Sequence[int], tops: Sequence[int], side: int) -> Cells:
        """Which squares count as tissue, with a row for each top and a column for each left."""
        x, y = np.asarray(lefts, int), np.asarray(tops, int)
        if len(x) == len(y) == 1:
            # A picture that is one tile was framed by someone, however little tissue it shows.
            return self.shares([(x[0], y[0], side, side)]).reshape(1, 1) > 0
        kept, (across, left, right) = np.empty((len(y), len(x)), bool), _edges(x, side)
        for start in range(0, len(y), ROWS_AT_ONCE):
            down, top, bottom = _edges(y[start : start + ROWS_AT_ONCE], side)
            corners = self._up_to(across, down[:, None])
            rows = corners[bottom] - corners[top]
            kept[start : start + ROWS_AT_ONCE] = LEAST_SHARE * side**2 <= rows[:, right] - rows[:, left]
        return kept

    def tiles(self, side: int) -> Cells:
        """The same for the whole tiles of a grid from the top left corner."""
        return self.grid(range(0, self.width - side + 1, side), range(0, self.height - side + 1, side), side)

    def added(self, shape: BaseGeometry) -> Self:
        return replace(self, cells=self.cells | self._covered(shape))

    def removed(self, shape: BaseGeometry) -> Self:
        return replace(self, cells=self.cells & ~self._covered(shape))

    def within(self, shape: BaseGeometry) -> Self:
        return replace(self, cells=self.cells & self._covered(shape))

    def to_bytes(self) -> bytes:
        header = HEADER.pack(MASK_VERSION, self.width, self.height, self.cell)
        return header + zlib.compress(np.packbits(self.cells).tobytes())

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        """Raises ValueError for anything that `to_bytes` did not write."""
        try:
            version, width, height, cell = HEADER.unpack_from(stored)
            rows, columns = -(-height // cell), -(-width // cell)
            bits = zlib.decompressobj().decompress(stored[HEADER.size :], MOST_CELLS**2 // 8)
        except (struct.error, zlib.error, ZeroDivisionError) as error:
            raise ValueError("not a tissue mask") from error
        if version != MASK_VERSION or len(bits) != -(-rows * columns // 8):
            raise ValueError("not a tissue mask")
        cells = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows * columns)
        return cls(width, height, cell, cells.reshape(rows, columns).view(bool))

    @cached_property
    def _sums(self) -> NDArray[np.int32]:
        """The count of tissue cells above and left of each corner of the grid."""
        return np.asarray(cv2.integral(np.ascontiguousarray(self.cells).view(np.uint8)), np.int32)

    def _split(self, pixels: NDArray[np.integer], count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The cell that each coordinate falls in, and how far into it."""
        place = np.clip(pixels / self.cell, 0, count)
        index = np.minimum(place.astype(np.intp), count - 1)
        return index, place - index

    def _up_to(self, x: NDArray[np.integer], y: NDArray[np.integer]) -> NDArray[np.float64]:
        """The area of tissue above and left of each point."""
        (row, down), (column, across) = self._split(y, len(self.cells)), self._split(x, self.cells.shape[1])
        sums, step = self._sums, self._sums.shape[1]
        corner = row * step + column
        upper, lower = (
            sums.take(at) * (1 - across) + sums.take(at + 1) * across for at in (corner, corner + step)
        )
        return (upper * (1 - down) + lower * down) * self.cell**2

    def _covered(self, shape: BaseGeometry) -> Cells:
        covered = np.zeros(self.cells.shape, bool)
        # OpenCV also fills each cell that the outline touches.
        for polygon in shapely.get_parts(shape.buffer(-self.cell / 2, join_style="mitre")):
            if polygon.area:
                # In sixteenths of a cell, from the middle of the first.
                rings = [
                    shapely.get_coordinates(ring) / self.cell - 0.5 for ring in shapely.get_rings(polygon)
                ]
                cv2.fillPoly(
                    covered.view(np.uint8), [np.rint(r * 16).astype(np.int32) for r in rings], 1, shift=4
                )
        return covered


def _edges(starts: NDArray[np.integer], side: int) -> tuple[NDArray[np.integer], ...]:
    """The edges of stretches, once each, and which of them each stretch starts and ends on."""
    edges, places = np.unique(np.append(starts, starts + side), return_inverse=True)
    return edges, *places.reshape(2, len(starts))
