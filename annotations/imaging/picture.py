"""Read tiles, thumbnails and training samples from a picture. Level n is 2ⁿ times smaller than level 0."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise, product
from pathlib import Path
from typing import Literal, overload

import numpy as np
import pyvips

from annotations.imaging.handles import Handles, UnreadableTile
from annotations.imaging.mosaic import Level, Place, assemble
from annotations.imaging.resampling import Pixels
from annotations.imaging.tiff.jpeg_tiles import jpeg_levels

__all__ = ["TILE_SIZE", "Box", "Crop", "Picture", "Pixels", "Pyramid", "UnreadableTile", "count_levels"]

TILE_SIZE = 512
# A view with damage in it is read again in this many pieces a side, and the unreadable ones are striped.
PIECES, STRIPE_WIDTH, STRIPE_GREYS = 4, 8, (110, 160)

Box = tuple[int, int, int, int]  # x, y, width, height


class Picture(ABC):
    """Upright 8-bit sRGB pixels, whatever the file was. Several threads may read one at once."""

    width: int
    height: int

    @abstractmethod
    def read(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> Pixels:
        """The RGB pixels of a box inside the picture, resized to `size` (width, height).

        They come from the smallest stored level that is sharp enough. Stored models rely on their values.
        """

    @overload
    def read_many(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels]: ...
    @overload
    def read_many(
        self, boxes: Sequence[Box], size: tuple[int, int], *, skip_damaged: Literal[True]
    ) -> Iterator[Pixels | None]: ...
    def read_many(
        self, boxes: Sequence[Box], size: tuple[int, int], *, skip_damaged: bool = False
    ) -> Iterator[Pixels | None]:
        """Each box at `size`, in order. With `skip_damaged`, None for one that cannot be decoded.

        It is fastest for neighbours, row by row. The pixels are close to those of `read`, not equal,
        and do not depend on the other boxes.
        """
        for box, pixels in zip(boxes, self._assemble(boxes, size), strict=True):
            try:
                yield self.read(*box, size) if pixels is None else pixels
            except UnreadableTile:
                if not skip_damaged:
                    raise
                yield None

    def show(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> Pixels:
        """As `read`, but for people to look at: stripes stand in for what is damaged."""
        with suppress(UnreadableTile):
            return self.read(x, y, width, height, size)
        pixels, pieces = _stripes(size), product(_pieces(width, size[0]), _pieces(height, size[1]))
        for (columns, left, across), (rows, top, down) in pieces:
            piece = pixels[rows, columns]
            with suppress(UnreadableTile):
                piece[:] = self.read(x + left, y + top, across, down, (piece.shape[1], piece.shape[0]))
        return pixels

    def tile(self, level: int, column: int, row: int) -> bytes | None:
        """A JPEG of TILE_SIZE pixels square, padded past the picture's edge; None outside the picture."""
        if level >= count_levels(self.width, self.height):
            return None
        span = TILE_SIZE << level
        x, y = column * span, row * span
        if x >= self.width or y >= self.height:
            return None
        width, height = min(span, self.width - x), min(span, self.height - y)
        view = self.show(x, y, width, height, (max(1, width >> level), max(1, height >> level)))
        return _jpeg(np.pad(view, [(0, TILE_SIZE - side) for side in view.shape[:2]] + [(0, 0)], "edge"))

    def thumbnail(self, longest_side: int) -> bytes:
        return self.preview((0, 0, self.width, self.height), longest_side)

    def preview(self, box: Box, longest_side: int) -> bytes:
        """A JPEG of a box, which is never enlarged."""
        x, y, width, height = box
        scale = min(1, longest_side / max(width, height))
        size = (max(1, round(width * scale)), max(1, round(height * scale)))
        return _jpeg(self.show(x, y, width, height, size))

    @abstractmethod
    def _assemble(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels | None]:
        """Each box from blocks that they share; None for one that is left to `read`."""


class Pyramid(Picture):
    """A file written by `save_pyramid`."""

    def __init__(self, path: Path) -> None:
        self._path, self._handles = path, Handles(partial(_open_pages, path), pyvips.Error)
        with self._handles.borrow() as pages:
            self._sizes = [(page.width, page.height) for page in pages]
        self.width, self.height = self._sizes[0]

    def read(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> Pixels:
        place = self._place((x, y, width, height), size)
        level, own_size = self._sizes[place.level], (place.width, place.height)
        if min(x, y) < 0 or place.x + place.width > level[0] or place.y + place.height > level[1]:
            raise ValueError("the box is not inside the picture")
        if level in self._jpeg_levels:
            # libvips fills the rest of a damaged JPEG tile with grey, whatever it is told.
            (pixels,) = assemble([place], self._levels, own_size)
            if pixels is None:
                raise UnreadableTile
            if size == own_size:
                return pixels
        return self._region(*place, size)

    def _assemble(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels | None]:
        return assemble((self._place(box, size) for box in boxes), self._levels, size)

    def _place(self, box: Box, size: tuple[int, int]) -> Place:
        shrink = max(1, min(box[2] / size[0], box[3] / size[1]))
        level = min(int(math.log2(shrink)), len(self._sizes) - 1)
        return Place(level, *(one >> level for one in box))

    def _region(
        self, level: int, x: float, y: float, width: int, height: int, size: tuple[int, int] | None = None
    ) -> Pixels:
        with self._handles.borrow() as pages:
            view = pages[level].crop(int(x), int(y), width, height)
            if size and size != (width, height):
                view = view.resize(size[0] / width, vscale=size[1] / height)
            return view.numpy()

    @cached_property
    def _jpeg_levels(self) -> dict[tuple[int, int], Level]:
        return jpeg_levels(self._path)

    @cached_property
    def _levels(self) -> list[Level]:
        return [
            self._jpeg_levels.get(size) or Level.in_blocks(partial(self._region, level), size)
            for level, size in enumerate(self._sizes)
        ]


class Crop(Picture):
    """A box of another picture, and nothing outside it."""

    def __init__(self, whole: Picture, x: int, y: int, width: int, height: int) -> None:
        self._whole, self._x, self._y = whole, x, y
        self.width, self.height = width, height

    def read(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> Pixels:
        return self._whole.read(self._x + x, self._y + y, width, height, size)

    def _assemble(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels | None]:
        moved = [(self._x + x, self._y + y, width, height) for x, y, width, height in boxes]
        return self._whole._assemble(moved, size)


def count_levels(width: int, height: int) -> int:
    """The viewer halves a picture, rounding down, until it fits in one tile or is one pixel thin."""
    levels = 1
    while max(width, height) > TILE_SIZE and min(width, height) > 1:
        width, height, levels = width // 2, height // 2, levels + 1
    return levels


def _open_pages(path: Path) -> list[pyvips.Image]:
    # To libvips, a tile that cannot be decoded is only worth a warning, and is shown black.
    load = partial(pyvips.Image.tiffload, str(path), fail_on="warning", revalidate=True)
    first = load()
    return [first, *(load(page=page) for page in range(1, first.get_n_pages()))]


def _pieces(length: int, shown: int) -> list[tuple[slice, int, int]]:
    """Along one side: where each piece is shown, and its start and length in the picture."""
    count = min(PIECES, length, shown)
    cuts = [shown * index // count for index in range(count + 1)]
    return [
        (slice(start, stop), start * length // shown, max(1, (stop - start) * length // shown))
        for start, stop in pairwise(cuts)
    ]


def _stripes(size: tuple[int, int]) -> Pixels:
    diagonals = np.indices(size[::-1]).sum(axis=0) // STRIPE_WIDTH
    return np.array(STRIPE_GREYS, np.uint8)[diagonals % 2, None].repeat(3, axis=2)


def _jpeg(pixels: Pixels) -> bytes:
    image = pyvips.Image.new_from_array(pixels, interpretation="srgb")
    return image.jpegsave_buffer(Q=88, subsample_mode="off", keep="none")
