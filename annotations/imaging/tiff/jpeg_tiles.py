"""A TIFF's own JPEG tiles, decoded straight to a half, a quarter or an eighth of their size."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
import simplejpeg
from tifffile import COMPRESSION, PHOTOMETRIC, PLANARCONFIG, TiffFile, TiffPage

from annotations.imaging.mosaic import REDUCTIONS, Level
from annotations.imaging.resampling import Pixels
from annotations.imaging.tiff.files import DAMAGE

START = b"\xff\xd8"
# The TIFF says what a tile's three channels are, and Adobe's marker passes that on to the decoder.
ADOBE = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00"
COLOUR_MARKERS: dict[int, bytes] = {PHOTOMETRIC.RGB: ADOBE + b"\x00", PHOTOMETRIC.YCBCR: ADOBE + b"\x01"}


def jpeg_levels(path: Path) -> dict[tuple[int, int], Level]:
    """By width and height, the pages that are made of JPEG tiles and that their size tells apart."""
    try:
        with TiffFile(path) as tiff:
            if tiff.pages.first.compression != COMPRESSION.JPEG:
                return {}
            pages = [page for page in (one.aspage() for one in tiff.pages) if page.is_tiled]
            sizes = Counter(map(_size, pages))
            return {
                _size(page): Level(_size(page), (page.tilewidth, page.tilelength), _Tiles(path, page).decode)
                for page in pages
                if sizes[_size(page)] == 1 and _suits(page)
            }
    except DAMAGE:
        return {}


class _Tiles:
    def __init__(self, path: Path, page: TiffPage) -> None:
        self._path, self._width, self._height = path, page.tilewidth, page.tilelength
        self._across = math.ceil(page.imagewidth / page.tilewidth)
        self._offsets, self._lengths = np.array(page.dataoffsets), np.array(page.databytecounts)
        self._header = START + COLOUR_MARKERS[page.photometric] + _segments(page.jpegtables or b"")[:-2]

    def decode(self, column: int, row: int, reduction: int) -> Pixels | None:
        index = row * self._across + column
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._offsets[index])
            stored = file.read(self._lengths[index])
        if not stored.startswith(START):
            return None
        height, width = self._height // reduction, self._width // reduction
        try:
            # OpenCV and Pillow would make up the rest of a damaged tile without a word.
            pixels: Pixels = simplejpeg.decode_jpeg(
                self._header + _segments(stored),
                min_height=height,
                min_width=width,
                buffer=np.empty((height, width, 3), np.uint8),
                strict=True,
            )
        except ValueError:
            return None
        return pixels if pixels.shape == (height, width, 3) else None


def _size(page: TiffPage) -> tuple[int, int]:
    return page.imagewidth, page.imagelength


def _suits(page: TiffPage) -> bool:
    return (
        (page.compression, page.planarconfig) == (COMPRESSION.JPEG, PLANARCONFIG.CONTIG)
        and (page.bitspersample, page.samplesperpixel, page.imagedepth) == (8, 3, 1)
        and page.photometric in COLOUR_MARKERS
        and page.tilewidth % REDUCTIONS[0] == page.tilelength % REDUCTIONS[0] == 0
        and len(page.dataoffsets) == len(page.databytecounts) == math.prod(page.chunked)
        and max(page.databytecounts) <= page.parent.filehandle.size
    )


def _segments(jpeg: bytes) -> bytes:
    """Without its start and its application markers, which may claim other colours than the TIFF does."""
    at = len(START)
    while b"\xff\xe0" <= jpeg[at : at + 2] <= b"\xff\xef":
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return jpeg[at:]
