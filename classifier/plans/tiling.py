"""The tiles that stand for a slide: a grid from its top left corner, and which of them hold tissue."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.plans.windows import Window

TILING_VERSION = 1
MAX_SLIDES, MAX_TILES = 5_000, 200_000  # of a dataset, and of one slide

Places = NDArray[np.intp]  # tiles x (row, column)


@dataclass(frozen=True, eq=False)
class Tiling:
    side: int  # of a tile, in the slide's own pixels
    kept: NDArray[np.bool_]  # rows x columns

    @property
    def window(self) -> Window:
        """What the grid spans, and so what a map with one value for each tile is stretched over."""
        rows, columns = self.kept.shape
        return Window(0, 0, columns * self.side, rows * self.side)

    @property
    def count(self) -> int:
        return int(self.kept.sum())

    @property
    def places(self) -> Places:
        """Row by row."""
        return np.argwhere(self.kept)

    def windows(self, places: Places) -> list[Window]:
        return [Window(x, y, self.side, self.side) for y, x in (places * self.side).tolist()]

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, version=TILING_VERSION, side=self.side, kept=self.kept)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            return cls(int(arrays["side"]), arrays["kept"])
