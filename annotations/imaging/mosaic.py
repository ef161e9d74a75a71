"""Put many boxes together from the blocks of a picture's levels, and decode each block once."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple, Self

import cv2
import numpy as np

from annotations.imaging.handles import UnreadableTile
from annotations.imaging.resampling import Pixels, resample

BLOCK_SIZE = 512
# What a JPEG decoder can do as it decodes.
REDUCTIONS = (8, 4, 2, 1)
# Scanners' "0.25 µm" go up to 0.265, and half size is still sharp enough for 0.5 µm.
MOST_ENLARGEMENT = 1.06
BOXES_AHEAD, MAX_BYTES_HELD = 4096, 2**26

Block = tuple[int, int, int, int]  # level, column, row, reduction


class Place(NamedTuple):
    """A box in the pixels of one level."""

    level: int
    x: float
    y: float
    width: int
    height: int


@dataclass(frozen=True)
class Level:
    size: tuple[int, int]
    block: tuple[int, int]  # each side is a multiple of every reduction
    # From a column, a row and a reduction; None where that block cannot be decoded.
    decode: Callable[[int, int, int], Pixels | None]

    @classmethod
    def in_blocks(
        cls,
        read: Callable[[int, int, int, int], Pixels],
        size: tuple[int, int],
        tile: Sequence[int] = (BLOCK_SIZE, BLOCK_SIZE),
    ) -> Self:
        """For any format: `read` gives a box of the level, whose stored tiles measure `tile`."""
        width, height = (
            side * max(1, BLOCK_SIZE // side) if side % REDUCTIONS[0] == 0 else BLOCK_SIZE for side in tile
        )

        def decode(column: int, row: int, reduction: int) -> Pixels | None:
            x, y = column * width, row * height
            kept = min(width, size[0] - x) // reduction, min(height, size[1] - y) // reduction
            try:
                pixels = read(x, y, kept[0] * reduction, kept[1] * reduction)
            except UnreadableTile:
                return None
            if reduction == 1:
                return pixels
            return np.asarray(cv2.resize(pixels, kept, interpolation=cv2.INTER_AREA), np.uint8)

        return cls(size, (width, height), decode)


def assemble(
    places: Iterable[Place], levels: Sequence[Level], size: tuple[int, int]
) -> Iterator[Pixels | None]:
    """Each place at `size`; None for one that needs a block that cannot be decoded."""
    waiting = iter(places)
    while patches := [_Patch(one, levels[one.level], size) for one in islice(waiting, BOXES_AHEAD)]:
        blocks = _Blocks(levels, Counter(block for patch in patches for block in patch.blocks()))
        for patch in patches:
            yield patch.from_blocks(blocks.take)


class _Blocks:
    """Holds a block from its first use to its last, while there is room."""

    def __init__(self, levels: Sequence[Level], uses: Counter[Block]) -> None:
        self._levels, self._uses, self._room = levels, uses, MAX_BYTES_HELD
        self._held: dict[Block, Pixels | None] = {}

    def take(self, block: Block) -> Pixels | None:
        if block in self._held:
            pixels = self._held.pop(block)
            self._room += _bytes(pixels)
        else:
            pixels = self._levels[block[0]].decode(*block[1:])
        self._uses[block] -= 1
        if self._uses[block] and _bytes(pixels) <= self._room:
            self._held[block] = pixels
            self._room -= _bytes(pixels)
        return pixels


class _Span:
    """Along one side, the whole pixels of the reduced level that a box touches."""

    def __init__(self, start: float, length: int, end: int, block: int, reduction: int) -> None:
        self.first, self.length, self._block = (
            math.floor(start / reduction),
            length / reduction,
            block // reduction,
        )
        self.shift = start / reduction - self.first
        self.count = math.ceil(self.shift + self.length)
        self.inside = min(self.count, end // reduction - self.first)
        # Rounding may put the last pixels of a box past the level's end.
        fits = self.first >= 0 and self.inside >= max(1, self.count - 2)
        last = (self.first + self.inside - 1) // self._block
        self.blocks = range(self.first // self._block, last + 1) if fits else range(0)

    def overlap(self, index: int) -> tuple[slice, slice]:
        """What one block gives, and where that goes."""
        offset = index * self._block - self.first
        start, stop = max(0, offset), min(self.inside, offset + self._block)
        return slice(start - offset, stop - offset), slice(start, stop)


class _Patch:
    def __init__(self, place: Place, level: Level, size: tuple[int, int]) -> None:
        shrink = MOST_ENLARGEMENT * min(place.width / size[0], place.height / size[1])
        self._level, self._size = place.level, size
        self._reduction = next((one for one in REDUCTIONS if one <= shrink), 1)
        self._across = _Span(place.x, place.width, level.size[0], level.block[0], self._reduction)
        self._down = _Span(place.y, place.height, level.size[1], level.block[1], self._reduction)

    def blocks(self) -> list[Block]:
        grid = product(self._down.blocks, self._across.blocks)
        return [(self._level, column, row, self._reduction) for row, column in grid]

    def from_blocks(self, take: Callable[[Block], Pixels | None]) -> Pixels | None:
        across, down, blocks = self._across, self._down, self.blocks()
        pixels, is_whole = np.empty((down.count, across.count, 3), np.uint8), bool(blocks)
        for block in blocks:
            if (decoded := take(block)) is None:
                is_whole = False
                continue
            (columns, to_columns), (rows, to_rows) = across.overlap(block[1]), down.overlap(block[2])
            pixels[to_rows, to_columns] = decoded[rows, columns]
        if not is_whole:
            return None
        pixels[:, across.inside :] = pixels[:, across.inside - 1, None]
        pixels[down.inside :] = pixels[down.inside - 1]
        return resample(pixels, across.shift, down.shift, across.length, down.length, self._size)


def _bytes(pixels: Pixels | None) -> int:
    return 0 if pixels is None else pixels.nbytes
