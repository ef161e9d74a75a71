"""Features are kept in square blocks of a slide's grid, a file for each. It needs no torch."""

import io
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from classifier.engine.bags import Block
from classifier.plans.tiling import Places

FEATURES_VERSION = 1
BLOCK_SIDE = 32  # in tiles

Square = tuple[int, int]  # its row and column among the squares


class Embedded(NamedTuple):
    square: Square
    block: Block
    damaged: Places  # tiles that could not be decoded


def by_block(places: Places) -> dict[Square, Places]:
    return by_square(places, BLOCK_SIDE)


def span_of(block: Square) -> tuple[slice, slice]:
    """Its rows and columns of the grid."""
    rows, columns = (slice(one * BLOCK_SIDE, (one + 1) * BLOCK_SIDE) for one in block)
    return rows, columns


def by_square(places: Places, side: int) -> dict[Square, Places]:
    """The squares come row by row, and the places inside each keep their order."""
    if not len(places):
        return {}
    squares = places // side
    order = np.lexsort(squares.T[::-1])
    starts = np.flatnonzero(np.diff(squares[order], axis=0).any(axis=1)) + 1
    return {tuple((some[0] // side).tolist()): some for some in np.split(places[order], starts)}


def joined(*blocks: Block) -> Block:
    """Row by row, so that a bag is the same in whatever order its tiles were embedded."""
    places = np.concatenate([block.places for block in blocks])
    order = np.lexsort(places.T[::-1])
    return Block(places[order], np.concatenate([block.features for block in blocks])[order])


def pack_block(block: Block) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, version=FEATURES_VERSION, places=block.places.astype(np.int32), features=block.features)
    return buffer.getvalue()


def unpack_block(stored: bytes) -> Block | None:
    """None if it is damaged, as the zip's checksums tell, or of another version."""
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(stored), allow_pickle=False) as arrays:
            if arrays["version"] != FEATURES_VERSION:
                return None
            return Block(arrays["places"].astype(np.intp), arrays["features"])
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError):
        return None
