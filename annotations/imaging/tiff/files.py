"""Open a TIFF's directories, and decode its tiles or strips one at a time."""

import logging
import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray
from tifffile import COMPRESSION, TIFF, TiffFile, TiffPage

from annotations.imaging import limits
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Each codec has an error of its own, and all are RuntimeErrors.
DAMAGE = (
    ValueError,
    RuntimeError,
    StopIteration,
    LookupError,
    TypeError,
    ArithmeticError,
    struct.error,
    pyvips.Error,
)
# How a tile starts, in the codecs that are too slow to decode a whole slide in.
STARTS: dict[int, bytes] = {
    COMPRESSION.JPEG: b"\xff\xd8",
    COMPRESSION.APERIO_JP2000_RGB: b"\xff\x4f",
    COMPRESSION.APERIO_JP2000_YCBC: b"\xff\x4f",
}
MAX_JPEG_TILES_DECODED = 500

# It remarks on every private tag that it cannot parse.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


@contextmanager
def open_tiff(path: Path) -> Iterator[TiffFile]:
    """Whatever fails to decode inside the block is refused."""
    try:
        with TiffFile(path) as tiff:
            yield tiff
    except DAMAGE as error:
        raise Refusal(_(limits.DAMAGED)) from error


def pages_of(tiff: TiffFile) -> Iterator[TiffPage]:
    """With the pages inside them, such as an OME-TIFF's smaller levels."""
    for page in tiff.pages:
        yield page.aspage()
        yield from (inner.aspage() for inner in page.pages or ())


def rows_of(page: TiffPage, blank: Sequence[float] | None) -> Iterator[NDArray[Any]]:
    """Each strip or row of tiles, plane after plane. `blank` fills the tiles that the writer left out."""
    if page.compression not in TIFF.DECOMPRESSORS:
        raise Refusal(
            _("Its TIFF compression (%(name)s) cannot be read. Save it again with LZW or none.")
            % {"name": getattr(page.compression, "name", page.compression)}
        )
    limits.check_pixels(*_segment_size(page), limits.MAX_PIXELS_IN_MEMORY)
    _planes, _depth, height, width, bands = page.shaped
    for index, data in enumerate(_stored(page)):
        pixels, (_plane, depth, top, left, _band), shape = _decode(page, data, index)
        if pixels is None:
            if blank is None:
                raise Refusal(_(limits.DAMAGED))
            pixels = np.broadcast_to(np.array(blank, page.dtype), shape)
        if left == 0:
            rows = np.empty((min(shape[1], height - top), width, bands), pixels.dtype)
        rows[:, left : left + shape[2]] = pixels[0, : len(rows), : width - left]
        if left + shape[2] >= width and depth == 0:
            yield rows


def check_tiles(page: TiffPage) -> None:
    """Refuse a destroyed tile now, which would otherwise fail only when somebody looks at that place."""
    start, few = STARTS.get(page.compression), len(page.dataoffsets) <= MAX_JPEG_TILES_DECODED
    file = page.parent.filehandle
    limits.check_pixels(*_segment_size(page), limits.MAX_PIXELS_IN_MEMORY)
    for index, (offset, length) in enumerate(zip(page.dataoffsets, page.databytecounts, strict=True)):
        if not length:
            continue
        file.seek(offset)
        if page.compression == COMPRESSION.JPEG and few:
            # Only this decoder reports damage in the middle of a JPEG.
            jpeg = (page.jpegtables or b"\xff\xd8\xff\xd9")[:-2] + file.read(length)[2:]
            pyvips.Image.jpegload_buffer(jpeg, shrink=8, fail_on="warning", access="sequential").avg()
        elif offset + length > file.size or not (start and file.read(len(start)) == start):
            file.seek(offset)
            _decode(page, file.read(length), index)


def _stored(page: TiffPage) -> Iterator[bytes | None]:
    file = page.parent.filehandle
    if len(page.dataoffsets) < math.prod(page.chunked) or not any(page.databytecounts):
        raise Refusal(_(limits.DAMAGED))
    for index in range(math.prod(page.chunked)):
        offset, length = page.dataoffsets[index], page.databytecounts[index]
        if bool(offset) != bool(length) or offset + length > file.size or not (length or page.is_tiled):
            raise Refusal(_(limits.DAMAGED))
        file.seek(offset)
        yield file.read(length) or None


def _decode(page: TiffPage, data: bytes | None, index: int) -> Any:
    return page.decode(data, index, jpegtables=page.jpegtables)


def _segment_size(page: TiffPage) -> tuple[int, int]:
    return (page.tilewidth, page.tilelength) if page.is_tiled else (page.imagewidth, page.rowsperstrip)
