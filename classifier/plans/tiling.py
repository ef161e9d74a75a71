"""The tiles that stand for a slide: a grid from its top left corner, and which of them hold tissue."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from annotations.imaging.tissue.tiles import pack_tiles, tile_bits
from classifier.plans.windows import Window, evenly

MAX_SLIDES, MAX_TILES = 5_000, 200_000  # of a dataset, and of one slide
HANDFUL = 16  # tiles that stand for a slide in its colour baseline and its familiarity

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
        return int(np.count_nonzero(self.kept))

    @property
    def places(self) -> Places:
        """Row by row."""
        return np.argwhere(self.kept)

    @property
    def handful(self) -> list[Window]:
        """The same few tiles every time, spread evenly over the tissue."""
        places = self.places
        return self.windows(places[evenly(range(len(places)), HANDFUL)])

    def windows(self, places: Places) -> list[Window]:
        return [Window(x, y, self.side, self.side) for y, x in (places * self.side).tolist()]

    def within(self, shape: BaseGeometry) -> Self:
        """The tiles whose centres lie in a shape. A smaller shape gets the tile that it lies on."""
        places, kept = self.places, np.zeros_like(self.kept)
        y, x = ((places + 0.5) * self.side).T
        if not (inside := shapely.intersects_xy(shape, x, y)).any():
            middle = shape.representative_point()
            inside = (places == (middle.y // self.side, middle.x // self.side)).all(axis=1)
        kept[*places[inside].T] = True
        return replace(self, kept=kept)

    def to_bytes(self) -> bytes:
        return pack_tiles(self.side, self.kept)

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> Self:
        """Raises ValueError for anything that `to_bytes` did not write."""
        side, rows, columns, bits = tile_bits(stored)
        kept = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows * columns)
        return cls(side, kept.reshape(rows, columns).view(bool))
