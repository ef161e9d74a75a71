"""The grid of tokens that is laid over an image, and the windows in which the network reads it."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotations.imaging.picture import Box, Picture
from classifier.engine.arrays import Pixels

TOKEN = 14  # pixels a side
# In tokens. Attention costs by the square, so a larger frame is read in windows.
READ_WHOLE, WINDOW, OVERLAP = 2000, 32, 8


@dataclass(frozen=True)
class Frame:
    """A box of an image, in its own pixels, under `columns` by `rows` tokens."""

    x: int
    y: int
    width: int
    height: int
    columns: int
    rows: int

    @classmethod
    def over(cls, box: Box, shrink: float) -> Self:
        return cls(*box, *(max(2, round(side / shrink / TOKEN)) for side in box[2:]))

    @property
    def box(self) -> Box:
        return self.x, self.y, self.width, self.height

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def pixels(self, picture: Picture) -> Pixels:
        return picture.read(*self.box, self.size(TOKEN))

    def size(self, per_token: int = 1) -> tuple[int, int]:
        return self.columns * per_token, self.rows * per_token

    def coarser(self, times: float) -> Self:
        columns, rows = (max(2, round(count / times)) for count in self.size())
        return replace(self, columns=columns, rows=rows)

    def part(self, column: int, row: int, columns: int, rows: int) -> "Frame":
        left, right = (self.width * one // self.columns for one in (column, column + columns))
        top, bottom = (self.height * one // self.rows for one in (row, row + rows))
        return Frame(self.x + left, self.y + top, max(1, right - left), max(1, bottom - top), columns, rows)

    def windows(self) -> list["Window"]:
        """They overlap, and cover all of it."""
        if self.columns * self.rows <= READ_WHOLE:
            return [Window(self, 0, 0)]
        columns, rows = min(self.columns, WINDOW), min(self.rows, WINDOW)
        places = product(_starts(self.rows), _starts(self.columns))
        return [Window(self.part(column, row, columns, rows), column, row) for row, column in places]

    def tiles(self) -> list["Frame"]:
        """They do not overlap, and none is larger than a window, unless the whole is read at once."""
        if self.columns * self.rows <= READ_WHOLE:
            return [self]
        across, down = _even_parts(self.columns), _even_parts(self.rows)
        return [self.part(column, row, columns, rows) for row, rows in down for column, columns in across]


@dataclass(frozen=True)
class Window:
    """With the place of its first token in the whole frame."""

    frame: Frame
    column: int
    row: int

    def cells(self, per_token: int = 1) -> tuple[slice, slice]:
        return (
            slice(self.row * per_token, (self.row + self.frame.rows) * per_token),
            slice(self.column * per_token, (self.column + self.frame.columns) * per_token),
        )

    def fading(self, per_token: int = 1) -> NDArray[np.float32]:
        """Weights that fall towards its edges, so that neighbours blend without a seam."""

        def ramp(tokens: int) -> NDArray[np.float32]:
            middles = (np.arange(tokens * per_token, dtype=np.float32) + 0.5) / per_token
            return np.minimum(np.minimum(middles, middles[::-1]), OVERLAP)

        return np.outer(ramp(self.frame.rows), ramp(self.frame.columns))


def _starts(tokens: int) -> list[int]:
    last = max(0, tokens - WINDOW)
    return np.linspace(0, last, math.ceil(last / (WINDOW - OVERLAP)) + 1).round().astype(int).tolist()


def _even_parts(tokens: int) -> list[tuple[int, int]]:
    count = math.ceil(tokens / WINDOW)
    cuts = [tokens * index // count for index in range(count + 1)]
    return [(cuts[index], cuts[index + 1] - cuts[index]) for index in range(count)]
