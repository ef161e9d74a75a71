"""A picture boiled down to the colour and the grain of each small cell."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from annotations.imaging.picture import Picture, UnreadableTile
from annotations.imaging.tissue.mask import MOST_CELLS

CELL_MICRONS = 8  # about a nucleus
UNSCALED_CELL, LEAST_CELL = 16, 4  # pixels
LEAST_CELLS = 48  # along the longer side
BLOCK, DAMAGED_BLOCK = 512, 16  # pixels of the overview that are read at once, and that a damaged tile costs

Values = NDArray[Any]  # OpenCV's results have no more exact type


@dataclass(frozen=True)
class Overview:
    cell: int
    colour: Values  # rows x columns x RGB, from 0 to 255
    grain: Values  # fine detail, in grey levels. An edge between two plain areas has none.

    @classmethod
    def of(cls, picture: Picture, microns_per_pixel: float | None) -> Self:
        cell = _cell_side(picture, microns_per_pixel)
        size = math.ceil(picture.width / cell), math.ceil(picture.height / cell)
        pixels = _shrunk(picture, cell // 2)
        missing = 2 * size[1] - pixels.shape[0], 2 * size[0] - pixels.shape[1]
        pixels = cv2.copyMakeBorder(pixels, 0, missing[0], 0, missing[1], cv2.BORDER_REPLICATE)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        detail = cv2.absdiff(grey, cv2.medianBlur(grey, 3)).astype(np.float32)
        colour = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        return cls(cell, colour, cv2.resize(detail, size, interpolation=cv2.INTER_AREA))


def _cell_side(picture: Picture, microns_per_pixel: float | None) -> int:
    """A power of two, so that a stored level of the pyramid serves as it is."""
    longest = max(picture.width, picture.height)
    wanted = CELL_MICRONS / microns_per_pixel if microns_per_pixel else UNSCALED_CELL
    power = round(math.log2(max(LEAST_CELL, min(wanted, longest / LEAST_CELLS))))
    return 1 << max(power, math.ceil(math.log2(longest / MOST_CELLS)))


def _shrunk(picture: Picture, shrink: int) -> Values:
    """What cannot be decoded stays black, like padding."""
    pixels = np.zeros((max(1, picture.height // shrink), max(1, picture.width // shrink), 3), np.uint8)

    def fill(left: int, top: int, side: int) -> None:
        block = pixels[top : top + side, left : left + side]
        if not block.size:
            return
        rows, columns = block.shape[:2]
        width, height = min(columns * shrink, picture.width), min(rows * shrink, picture.height)
        try:
            block[:] = picture.read(left * shrink, top * shrink, width, height, (columns, rows))
        except UnreadableTile:
            if side > DAMAGED_BLOCK:
                for down, across in product((0, side // 2), repeat=2):
                    fill(left + across, top + down, side // 2)

    for top, left in product(range(0, pixels.shape[0], BLOCK), range(0, pixels.shape[1], BLOCK)):
        fill(left, top, BLOCK)
    return pixels
