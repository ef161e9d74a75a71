"""Where samples lie on an image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Window:
    """A box in pixels of the full-resolution image, origin top left."""

    x: int
    y: int
    width: int
    height: int


def side_at(size: int, sample_microns: float | None, image_microns: float | None) -> int:
    """How many of an image's pixels a sample spans, so that all span the same microns where that is known."""
    return max(1, round(size * sample_microns / image_microns)) if sample_microns and image_microns else size


def grid_windows(width: int, height: int, size: int) -> list[Window]:
    """As many whole tiles as fit without overlap, row by row. An image smaller than a tile has none."""
    columns = grid_starts(width, size)
    return [Window(x, y, size, size) for y in grid_starts(height, size) for x in columns]


def square_around(window: Window, size: int, width: int, height: int) -> Window:
    """The square with the same centre, pushed inside an image that is large enough to hold it."""
    x = min(max(window.x + (window.width - size) // 2, 0), width - size)
    y = min(max(window.y + (window.height - size) // 2, 0), height - size)
    return Window(x, y, size, size)


def covering(left: float, top: float, right: float, bottom: float) -> Window:
    """The smallest window on whole pixels that holds these bounds."""
    x, y = math.floor(left), math.floor(top)
    return Window(x, y, math.ceil(right) - x, math.ceil(bottom) - y)


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """The middle one of each of `most` equal stretches, or all if they are no more."""
    count = min(most, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * count)] for place in range(count)]


def grid_starts(length: int, size: int) -> list[int]:
    """Each tile is centred in an equal share of the side, so that no edge loses all the left-over pixels."""
    count = length // size
    return [((2 * index + 1) * length - count * size) // (2 * count) for index in range(count)]
