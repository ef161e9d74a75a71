"""A slide's heat map: one contribution for each tile, which is never averaged with its neighbours'."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from classifier.plans.heat import Evidence, paint
from classifier.plans.windows import Window

MOST_PLACES = 10
# In log odds, for every model. Ordinary tissue lies far below zero, and a focus must stand out from it.
LOWEST_COLOUR, HIGHEST_COLOUR = -12.0, 4.0
WEAK_BELOW = 1.0
PEAK_PIXELS = 5  # the least side at which a peak is drawn
TOUCHING = np.ones((3, 3), dtype=bool)


class Strength(StrEnum):
    FOR = "for"
    WEAK = "weak"
    AGAINST = "against"

    @classmethod
    def of(cls, contribution: float) -> "Strength":
        return cls.AGAINST if contribution <= 0 else cls.WEAK if contribution < WEAK_BELOW else cls.FOR


@dataclass(frozen=True)
class SuspiciousPlace:
    """Its highest tile. It counts the connected `tiles` that speak for the class, or half as much as it."""

    x: int
    y: int
    size: int
    contribution: float
    strength: Strength
    tiles: int


def paint_tiles(values: Evidence) -> NDArray[np.uint8]:
    return paint(np.where(values < 0, values / -LOWEST_COLOUR, values / HIGHEST_COLOUR), limit=1)


@dataclass(frozen=True, eq=False)
class TileHeat:
    x: int
    y: int
    side: int
    values: Evidence  # rows x columns, NaN off tissue

    @classmethod
    def over(cls, window: Window, values: Evidence) -> Self:
        return cls(window.x, window.y, window.width // values.shape[1], values)

    def within(self, box: Window) -> Self:
        """The tiles whose centres lie in the box, measured from its corner."""
        xs, ys = self.centres()
        inside = (
            ((box.y <= ys) & (ys < box.y + box.height))[:, None] & (box.x <= xs) & (xs < box.x + box.width)
        )
        return replace(self, x=self.x - box.x, y=self.y - box.y, values=np.where(inside, self.values, np.nan))

    def centres(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The x of each column, and the y of each row."""
        rows, columns = self.values.shape
        return self.x + (np.arange(columns) + 0.5) * self.side, self.y + (np.arange(rows) + 0.5) * self.side

    def runs(self) -> list[tuple[int, int, list[float]]]:
        """Each unbroken stretch of tissue in a row: the row, its first column, and its contributions."""
        edges = np.argwhere(np.diff(~np.isnan(self.values), prepend=False, append=False))
        return [
            (row, first, self.values[row, first:end].astype(float).round(3).tolist())
            for row, first, _row, end in edges.reshape(-1, 4).tolist()
        ]

    def places(self, count: int = MOST_PLACES) -> list[SuspiciousPlace]:
        """Highest first. No two touch, and a large lesion is one, which leaves room for a second."""
        values, seeds = self._peaks()
        free, found = ~np.isnan(self.values), list[SuspiciousPlace]()
        while len(found) < count and (seeds := seeds & free).any():
            row, column = divmod(int(np.where(seeds, values, -np.inf).argmax()), values.shape[1])
            top = float(values[row, column])
            parts, _count = ndimage.label(free & (values >= min(top, top / 2, WEAK_BELOW)), TOUCHING)
            place = parts == parts[row, column]
            free &= ~ndimage.maximum_filter(place, 3)
            x, y = self.x + column * self.side, self.y + row * self.side
            found.append(SuspiciousPlace(x, y, self.side, round(top, 3), Strength.of(top), int(place.sum())))
        return found

    def raster(self, width: int, height: int, longest_side: int) -> Evidence:
        """Over a picture of that size, shrunk if large. However far it shrinks, no peak is lost."""
        shrink = min(1, longest_side / max(width, height))
        rows, columns = max(1, round(height * shrink)), max(1, round(width * shrink))

        def tiles_under(pixels: int, length: int, start: int, tiles: int) -> NDArray[np.intp]:
            places = ((np.arange(pixels) + 0.5) * length / pixels - start) // self.side
            return places.astype(np.intp).clip(-1, tiles) + 1

        padded = np.pad(self.values, 1, constant_values=np.nan)
        pixels = padded[
            tiles_under(rows, height, self.y, self.values.shape[0])[:, None],
            tiles_under(columns, width, self.x, self.values.shape[1]),
        ]
        if self.side * shrink >= PEAK_PIXELS:
            return pixels
        (values, peaks), (xs, ys) = self._peaks(), self.centres()
        row, column = np.nonzero(peaks & (values >= WEAK_BELOW))
        marks = np.full_like(pixels, -np.inf)
        at = (ys[row] * rows / height).astype(int), (xs[column] * columns / width).astype(int)
        np.maximum.at(marks, at, values[row, column])
        marks = ndimage.maximum_filter(marks, PEAK_PIXELS)
        return np.where(np.isinf(marks), pixels, np.fmax(pixels, marks))

    def _peaks(self) -> tuple[Evidence, NDArray[np.bool_]]:
        """The values without gaps, and the tiles that have no higher neighbour."""
        gaps = np.isnan(self.values)
        values = np.where(gaps, -np.inf, self.values)
        return values, ~gaps & (values == ndimage.maximum_filter(values, 3))
