"""Which tiles of a grid hold tissue, as bytes."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

TILING_VERSION = 1
HEADER = struct.Struct("<BIII")  # the version, a tile's side, and the rows and columns
MAX_GRID = 4_000_000  # places, with or without tissue. A slide's heat map has a value for each.
USUAL_PIXELS, USUAL_MICRONS = 224, 0.5  # the side and scale of the tiles that a training proposes


def usual_side(microns_per_pixel: float | None) -> int:
    """In the picture's own pixels."""
    if not microns_per_pixel:
        return USUAL_PIXELS
    return max(1, round(USUAL_PIXELS * USUAL_MICRONS / microns_per_pixel))


def places_in(width: int, height: int, side: int) -> int:
    return (width // side) * (height // side)


def pack_tiles(side: int, kept: NDArray[np.bool_]) -> bytes:
    return HEADER.pack(TILING_VERSION, side, *kept.shape) + zlib.compress(
        np.packbits(kept).tobytes(), level=1
    )


def tile_bits(stored: bytes | memoryview) -> tuple[int, int, int, bytes]:
    """The side, rows, columns, and a bit for each place. Raises ValueError for what was not packed here."""
    try:
        version, side, rows, columns = HEADER.unpack_from(stored)
        bits = zlib.decompressobj().decompress(stored[HEADER.size :], MAX_GRID // 8)
    except (struct.error, zlib.error) as error:
        raise ValueError("not a tiling") from error
    if version != TILING_VERSION or not side or len(bits) != -(-rows * columns // 8):
        raise ValueError("not a tiling")
    return side, rows, columns, bits
