"""Find the tissue in a picture that is mostly bare glass, or any other plain ground, however it is lit."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray
from scipy import ndimage

from annotations.imaging.picture import Picture

GREY = np.array([0.299, 0.587, 0.114], np.float32)
SKETCH, OVERVIEW = 64, 256  # sides in pixels
# In grey levels from the glass: still glass; then the first trace of tissue, and tissue for certain.
PLAIN, FAINT, CERTAIN = 3, 10, 30
# Shares of plain ground. In between, glass counts ever less, so no copy falls on the other side of a line.
LITTLE_GLASS, MOSTLY_GLASS = 0.45, 0.6
# The lighting is a polynomial over a grid of cells. Each fit has a degree, and a tolerance in grey levels.
CELLS, DEGREE = 32, 4
FITS = ((2, 20), (2, 12), (2, 8), (2, 6), (2, 4), (DEGREE, 4), (DEGREE, 4))
DUST = 0.02  # the share of all tissue that may lie outside its box, on each side

Grey = NDArray[np.float32]


class Box(NamedTuple):
    """In a picture's pixels."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top


def whole(picture: Picture) -> Box:
    return Box(0, 0, picture.width, picture.height)


def read_grey(picture: Picture, box: Box, most: int) -> Grey:
    """At most `most` pixels a side."""
    width, height = box.size
    return picture.read(box.left, box.top, width, height, (min(most, width), min(most, height))) @ GREY


def sketch_of(picture: Picture) -> Grey:
    return picture.read(0, 0, picture.width, picture.height, (SKETCH, SKETCH)) @ GREY


@dataclass(frozen=True)
class Glass:
    picture: Picture
    bareness: float  # above 0 and up to 1, as the share of glass grows
    lighting: NDArray[np.float64]

    @classmethod
    def of(cls, picture: Picture, sketch: Grey) -> "Glass | None":
        """None where the picture is filled."""
        terms, degrees = _terms()
        cells = sketch.reshape(CELLS, SKETCH // CELLS, CELLS, -1).mean(axis=(1, 3), dtype=float)
        values, rim = cells.ravel(), np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])
        distance = values - np.median(rim)
        # Ever closer fits. No cell is simply in or out, so a copy gets nearly the same surface.
        for degree, tolerance in FITS:
            used = terms[:, degrees <= degree]
            weighted = used.T / (1 + (distance / tolerance) ** 2) ** 2
            lighting = np.zeros(len(degrees))
            lighting[degrees <= degree] = np.linalg.solve(weighted @ used, weighted @ values)
            distance = values - terms @ lighting
        plain = (1.5 - np.abs(distance) / PLAIN).clip(0, 1).mean()
        bareness = min(float(plain - LITTLE_GLASS) / (MOSTLY_GLASS - LITTLE_GLASS), 1)
        return cls(picture, bareness, lighting.reshape(DEGREE + 1, -1)) if bareness > 0 else None

    def tissue(self, grey: Grey, box: Box) -> Grey:
        """From 0 to 1, where something lies on the glass. `grey` shows `box`."""
        down = _places(box.top, box.bottom, self.picture.height, grey.shape[0])
        across = _places(box.left, box.right, self.picture.width, grey.shape[1])
        lit = legvander(down, DEGREE) @ self.lighting @ legvander(across, DEGREE).T
        return ((np.abs(grey - lit) - FAINT) / (CERTAIN - FAINT)).clip(0, 1).astype(np.float32)

    def around(self, weights: Grey) -> Box:
        """The box that holds these weights, which cover the whole picture, but for dust."""
        ends = []
        for axis, length in ((0, self.picture.width), (1, self.picture.height)):
            total = weights.sum(axis).cumsum()
            first, last = np.searchsorted(total, np.array([DUST, 1 - DUST]) * total[-1])
            margin = 1 + 0.12 * (last - first)
            scaled = np.array([first - margin, last + 1 + margin]) * length / len(total)
            ends.append((max(0, int(scaled[0])), min(length, int(scaled[1]) + 1)))
        (left, right), (top, bottom) = ends
        return Box(left, top, right, bottom)


def inside(tissue: Grey) -> Grey:
    """Without its outline, which two biopsies of one shape have in common."""
    return ndimage.minimum_filter(ndimage.grey_closing(tissue, 3), 3)


def shares(edges: NDArray[np.floating], length: int) -> Grey:
    """How much of each of `length` pixels lies between each edge and the next."""
    return np.diff((edges[:, None] - np.arange(length)).clip(0, 1), axis=0).astype(np.float32)


def _places(start: int, end: int, length: int, count: int) -> NDArray[np.float64]:
    """The middles of `count` pixels, from -1 to 1 over the picture."""
    return (start + (np.arange(count) + 0.5) * (end - start) / count) * 2 / length - 1


@cache
def _terms() -> tuple[NDArray[np.floating], NDArray[np.intp]]:
    along = legvander(_places(0, CELLS, CELLS, CELLS), DEGREE)
    return np.kron(along, along), np.indices((DEGREE + 1, DEGREE + 1)).sum(axis=0).ravel()
