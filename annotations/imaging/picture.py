"""Read tiles, thumbnails and training samples from a picture. Level n is 2ⁿ times smaller than level 0."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, overload

import numpy as np
import pyvips
from numpy.typing import NDArray

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

TILE_SIZE = 512

Box = tuple[int, int, int, int]  # x, y, width, height
Pixels = NDArray[np.uint8]


class UnreadableTile(Refusal):
    """One place of a picture cannot be decoded. The rest of it still can."""

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message or _("A part of the picture is damaged and cannot be read."))


class Picture(ABC):
    """Upright 8-bit sRGB pixels, whatever the file was."""

    width: int
    height: int

    def read(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> NDArray[np.uint8]:
        """The RGB pixels of a box inside the picture, resized to `size` (width, height)."""
        return self._view(x, y, width, height, size).numpy()

    @overload
    def read_many(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels]: ...
    @overload
    def read_many(
        self, boxes: Sequence[Box], size: tuple[int, int], *, skip_damaged: Literal[True]
    ) -> Iterator[Pixels | None]: ...
    def read_many(
        self, boxes: Sequence[Box], size: tuple[int, int], *, skip_damaged: bool = False
    ) -> Iterator[Pixels | None]:
        """Each box at `size`, in order. With `skip_damaged`, None for one that cannot be decoded."""
        for box in boxes:
            try:
                yield self.read(*box, size)
            except UnreadableTile:
                if not skip_damaged:
                    raise
                yield None

    def tile(self, level: int, column: int, row: int) -> bytes | None:
        """A JPEG of TILE_SIZE pixels square, padded past the picture's edge; None outside the picture."""
        if level >= count_levels(self.width, self.height):
            return None
        span = TILE_SIZE << level
        x, y = column * span, row * span
        if x >= self.width or y >= self.height:
            return None
        width, height = min(span, self.width - x), min(span, self.height - y)
        view = self._view(x, y, width, height, (max(1, width >> level), max(1, height >> level)))
        return _jpeg(view.embed(0, 0, TILE_SIZE, TILE_SIZE, extend="copy"))

    def thumbnail(self, longest_side: int) -> bytes:
        scale = min(1, longest_side / max(self.width, self.height))
        size = (max(1, round(self.width * scale)), max(1, round(self.height * scale)))
        return _jpeg(self._view(0, 0, self.width, self.height, size))

    @abstractmethod
    def _view(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> pyvips.Image:
        """A box of level 0 at `size`, taken from the smallest stored level that is sharp enough."""


class Pyramid(Picture):
    """A file written by `save_pyramid`."""

    def __init__(self, path: Path) -> None:
        pages = pyvips.Image.tiffload(str(path)).get_n_pages()
        self._levels = [pyvips.Image.tiffload(str(path), page=page) for page in range(pages)]
        self.width, self.height = self._levels[0].width, self._levels[0].height

    def _view(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> pyvips.Image:
        shrink = max(1, min(width / size[0], height / size[1]))
        level = min(int(math.log2(shrink)), len(self._levels) - 1)
        view = self._levels[level].crop(x >> level, y >> level, width >> level, height >> level)
        if (view.width, view.height) == size:
            return view
        return view.resize(size[0] / view.width, vscale=size[1] / view.height)


class Crop(Picture):
    """A box of another picture, and nothing outside it."""

    def __init__(self, whole: Picture, x: int, y: int, width: int, height: int) -> None:
        self._whole, self._x, self._y = whole, x, y
        self.width, self.height = width, height

    def _view(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> pyvips.Image:
        return self._whole._view(self._x + x, self._y + y, width, height, size)


def count_levels(width: int, height: int) -> int:
    """The viewer halves a picture, rounding down, until it fits in one tile or is one pixel thin."""
    levels = 1
    while max(width, height) > TILE_SIZE and min(width, height) > 1:
        width, height, levels = width // 2, height // 2, levels + 1
    return levels


def _jpeg(image: pyvips.Image) -> bytes:
    return image.jpegsave_buffer(Q=88, subsample_mode="off", keep="none")
