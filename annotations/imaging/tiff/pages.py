"""The pixels of one page of a TIFF.

libvips streams the common kinds. It shows others black or in wrong colours without a word, so tifffile
unpacks every kind that is not listed here into a plain file, a row of tiles at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TiffPage, imwrite

from annotations.imaging import limits
from annotations.imaging.tiff.endings import DEFLATE, JPEG_2000, check_endings
from annotations.imaging.tiff.files import check_tiles, rows_of
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

Load = Callable[[], pyvips.Image]

# What both libvips and OpenSlide decode.
COMMON_CODECS = {
    COMPRESSION[name] for name in ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "JPEG")
}
COLOUR_BANDS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
SCRATCH_TILE = 128


def is_plain(page: TiffPage) -> bool:
    """Of whole bytes, with its colours side by side, in a common codec."""
    jpeg, colours = page.compression == COMPRESSION.JPEG, COLOUR_BANDS.get(page.photometric, 0)
    deep = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) and not jpeg
    return (
        page.compression in COMMON_CODECS
        and (jpeg or page.photometric != PHOTOMETRIC.YCBCR)
        and page.dtype != np.float16
        and page.bitspersample in ((8, 16, 32) if deep else (8,))
        and (page.planarconfig == PLANARCONFIG.CONTIG or page.samplesperpixel == 1)
        and page.samplesperpixel == colours + (_has_alpha(page, colours) and not jpeg)
    )


def load_page(page: TiffPage, path: Path, scratch: Path) -> Load:
    if 0 in page.shaped:
        raise Refusal(_(limits.DAMAGED))
    limits.check_pixels(page.imagewidth, page.imagelength, limits.MAX_PIXELS)
    limits.check_expansion(page.imagewidth, page.imagelength, page.parent.filehandle.size)
    if page.is_tiled and page.compression == COMPRESSION.JPEG and page.bitspersample == 8:
        check_tiles(page)
    # libvips takes tiles that are much larger than the picture for damage.
    fits = max(page.tilewidth, page.tilelength) <= min(8192, max(256, 2 * max(page.shaped[2:4])))
    streams = is_plain(page) and fits and all(page.databytecounts) and not page.is_subifd
    with_libvips = streams or _needs_libtiff(page)
    # Unlike libtiff, tifffile compares deflate's checksum itself.
    if with_libvips or page.compression not in DEFLATE:
        check_endings(page)
    if with_libvips:
        upright = page.tags.valueof("Orientation", 1) == 1
        return partial(_with_libvips, path, page.index, tiled=page.is_tiled, upright=upright)
    if page.photometric not in COLOUR_BANDS or page.dtype is None or page.dtype.kind == "c":
        raise Refusal(
            _("Its colours (%(model)s, %(bits)s-bit) cannot be read. Save it again as an RGB TIFF.")
            % {"model": getattr(page.photometric, "name", page.photometric), "bits": page.bitspersample}
        )
    image = _in_colour(_unpacked(page, scratch / f"page-{page.offset}"), page).copy()
    image.set_type(pyvips.GValue.gint_type, "orientation", int(page.tags.valueof("Orientation", 1)))
    if page.iccprofile:
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", page.iccprofile)
    return lambda: image


def _needs_libtiff(page: TiffPage) -> bool:
    """What tifffile lacks: the first JPEG scheme, Lab, and colour at a lower resolution without JPEG."""
    lossless = page.compression in COMMON_CODECS - {COMPRESSION.JPEG}
    subsampled = page.photometric == PHOTOMETRIC.YCBCR and page.is_subsampled
    lab = page.photometric == PHOTOMETRIC.CIELAB and page.compression in COMMON_CODECS
    return page.compression == COMPRESSION.OJPEG or (lossless and subsampled) or lab


def _with_libvips(path: Path, index: int, *, tiled: bool, upright: bool) -> pyvips.Image:
    return pyvips.Image.tiffload_source(
        pyvips.Source.new_from_file(str(path)),
        page=index,
        access="sequential" if upright and not tiled else "random",
        # To libvips, a tile that cannot be decoded is only worth a warning.
        fail_on="warning" if tiled else "error",
    )


def _has_alpha(page: TiffPage, colours: int) -> bool:
    """An extra band of no stated meaning, such as a selection that Photoshop saved, is not transparency."""
    return page.samplesperpixel == colours + 1 and tuple(page.extrasamples)[-1:] != (EXTRASAMPLE.UNSPECIFIED,)


def _unpacked(page: TiffPage, target: Path) -> pyvips.Image:
    """The samples as they are stored."""
    planes, _depth, height, width, bands = page.shaped
    stored = np.dtype(page.dtype or "u1")
    dtype = np.dtype(
        "u1" if stored.kind == "b" else stored.str[1:] if stored.str[1:] in ("u1", "u2", "i1", "i2") else "f4"
    )
    # Scanners leave out the tiles that are bare glass.
    white = (
        None if (bands, page.bitspersample) != (3, 8) else [255, *[128 if _holds_ycbcr(page) else 255] * 2]
    )
    imwrite(
        target,
        _as_tiles(rows.astype(dtype, copy=False) for rows in rows_of(page, white)),
        shape=(planes * height, width, bands) if bands > 1 else (planes * height, width),
        dtype=dtype,
        tile=(SCRATCH_TILE, SCRATCH_TILE),
        photometric="minisblack",
        planarconfig="contig",
        bigtiff=True,
    )
    first, *others = (
        _with_libvips(target, 0, tiled=True, upright=True).crop(0, plane * height, width, height)
        for plane in range(planes)
    )
    return first.bandjoin(others) if others else first


def _as_tiles(strips: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    def cut(rows: NDArray[Any]) -> list[NDArray[Any]]:
        return np.hsplit(rows, range(SCRATCH_TILE, rows.shape[1], SCRATCH_TILE))

    waiting: list[NDArray[Any]] = []
    for rows in strips:
        while len(rows):
            wanted = SCRATCH_TILE - sum(map(len, waiting))
            waiting.append(rows[:wanted])
            if len(rows) >= wanted:
                yield from cut(np.vstack(waiting))
                waiting.clear()
            rows = rows[wanted:]
    if waiting:
        yield from cut(np.vstack(waiting))


def _in_colour(image: pyvips.Image, page: TiffPage) -> pyvips.Image:
    """Grey, RGB or CMYK, with any transparency as a last band."""
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        # Some writers fill only the low byte.
        table = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return image[0].maplut(pyvips.Image.new_from_array(table[None].astype(np.uint8)))
    bits = page.bitspersample
    if page.sampleformat == SAMPLEFORMAT.UINT and isinstance(bits, int) and bits % 8:
        image = (image * (255 / (2**bits - 1)) + 0.5).cast("uchar")
    count = max(COLOUR_BANDS[page.photometric], 3 if image.bands >= 3 else 1)
    colours = image[:count]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours = 1 - colours if image.format == "float" else colours.invert()
    elif _holds_ycbcr(page):
        colours = _from_ycbcr(colours, page)
    if _has_alpha(page, count):
        colours = colours.bandjoin(image[count])
        if EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
            opaque = {"uchar": 255, "ushort": 65535}.get(image.format, 1)
            colours = colours.unpremultiply(max_alpha=opaque).cast(image.format)
    return colours.copy(interpretation="cmyk" if count == 4 else "multiband")


def _holds_ycbcr(page: TiffPage) -> bool:
    """The JPEG decoder converts to RGB itself, and JPEG 2000's does where the colour is subsampled."""
    if page.photometric != PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.APERIO_JP2000_YCBC:
        return False
    if page.compression in JPEG_2000:
        page.parent.filehandle.seek(max(page.dataoffsets))
        start = page.parent.filehandle.read(47)
        return start.startswith(b"\xff\x4f") and start[46] == 1  # the step between two samples of Cb
    return page.compression != COMPRESSION.JPEG or page.planarconfig == PLANARCONFIG.SEPARATE


def _from_ycbcr(image: pyvips.Image, page: TiffPage) -> pyvips.Image:
    """TIFF 6.0, section 21."""
    top = 255 if image.format == "uchar" else 2**page.bitspersample - 1
    red, green, blue = _fractions(page, "YCbCrCoefficients") or (0.299, 0.587, 0.114)
    ends = _fractions(page, "ReferenceBlackWhite") or [0, top, *[(top + 1) / 2, top] * 2]
    gains = [span / (ends[2 * at + 1] - ends[2 * at]) for at, span in enumerate((255, 127, 127))]
    to_red, to_blue = 2 - 2 * red, 2 - 2 * blue
    matrix = [[1, 0, to_red], [1, -blue * to_blue / green, -red * to_red / green], [1, to_blue, 0]]
    return (((image - ends[::2]) * gains).recomb(matrix) + 0.5).cast("uchar")


def _fractions(page: TiffPage, tag: str) -> list[float]:
    numbers = page.tags.valueof(tag, ())
    return [above / below for above, below in zip(numbers[::2], numbers[1::2], strict=True)]
