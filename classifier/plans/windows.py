"""Where samples lie on an image."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    """A box in pixels of the full-resolution image, origin top left."""

    x: int
    y: int
    width: int
    height: int


def grid_windows(width: int, height: int, size: int) -> list[Window]:
    """As many whole tiles as fit without overlap, row by row. An image smaller than a tile has none."""
    columns = _starts(width, size)
    return [Window(x, y, size, size) for y in _starts(height, size) for x in columns]


def square_around(window: Window, size: int, width: int, height: int) -> Window:
    """The square with the same centre, pushed inside an image that is large enough to hold it."""
    x = min(max(window.x + (window.width - size) // 2, 0), width - size)
    y = min(max(window.y + (window.height - size) // 2, 0), height - size)
    return Window(x, y, size, size)


def covering(left: float, top: float, right: float, bottom: float) -> Window:
    """The smallest window on whole pixels that holds these bounds."""
    x, y = math.floor(left), math.floor(top)
    return Window(x, y, math.ceil(right) - x, math.ceil(bottom) - y)


def _starts(length: int, size: int) -> list[int]:
    # Each tile is centred in an equal share of the side, so that no edge loses all the left-over pixels.
    count = length // size
    return [((2 * index + 1) * length - count * size) // (2 * count) for index in range(count)]
