"""Whether each tile or strip ends as its codec says it must. Decoders stop once they have enough pixels."""

import math
import zlib
from contextlib import suppress

import imagecodecs
from tifffile import COMPRESSION, FILLORDER, TiffPage

from annotations.imaging import limits
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

DEFLATE = (COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE)
JPEG_2000 = (33003, 33004, 33005, 34712)
END_MARKER, WIPED = b"\xff\xd9", bytes(16)
MAX_BYTES_AT_ONCE = 2**25
# Deflate expands by 1,032 times at most.
PIECE = MAX_BYTES_AT_ONCE // 1032


def check_endings(page: TiffPage) -> None:
    if page.compression in DEFLATE:
        is_whole = _has_its_checksum
    elif page.compression in (COMPRESSION.JPEG, *JPEG_2000):
        is_whole = _has_its_end_marker
    else:
        return
    for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True):
        if length and (offset + length > page.parent.filehandle.size or not is_whole(page, offset, length)):
            raise Refusal(_(limits.DAMAGED))


def _has_its_checksum(page: TiffPage, offset: int, length: int) -> bool:
    data = _read(page, offset, length)
    if page.fillorder == FILLORDER.LSB2MSB:
        data = bytes(imagecodecs.bitorder_decode(data))
    size = math.prod(page.chunks) * (page.dtype.itemsize if page.dtype else 1)
    # This decoder is twice as fast, but must hold the whole result.
    with suppress(imagecodecs.DeflateError):
        imagecodecs.deflate_decode(data, out=min(size, MAX_BYTES_AT_ONCE))
        return True
    # Some writers pad a strip past the picture's last row.
    stream, room = zlib.decompressobj(), 2 * size + 2**16
    with suppress(zlib.error):
        for at in range(0, length, PIECE):
            room -= len(stream.decompress(data[at : at + PIECE]))
            if stream.eof or room < 0:
                break
    return stream.eof


def _has_its_end_marker(page: TiffPage, offset: int, length: int) -> bool:
    """Zeros may follow the marker. In its place they decode as pixels, though wrong ones."""
    if _read(page, offset + max(0, length - len(WIPED)), len(WIPED)) != WIPED:
        return True
    return _read(page, offset, length).rstrip(b"\0").endswith(END_MARKER)


def _read(page: TiffPage, offset: int, length: int) -> bytes:
    page.parent.filehandle.seek(offset)
    return page.parent.filehandle.read(length)
