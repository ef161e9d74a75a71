"""Which pages of a TIFF make its picture."""

from pathlib import Path

import numpy as np
import pyvips
from tifffile import COMPRESSION, SAMPLEFORMAT, TiffFile, TiffPage

from annotations.imaging import limits
from annotations.imaging.stored import StoredPicture
from annotations.imaging.tiff.endings import DEFLATE, check_endings
from annotations.imaging.tiff.files import check_tiles, open_tiff, pages_of
from annotations.imaging.tiff.headers import COLOURS, Header, ramps, read_header
from annotations.imaging.tiff.pages import COMMON_CODECS, is_plain, load_page
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_CHANNELS = 7
APERIO_CODECS = COMMON_CODECS | {COMPRESSION.APERIO_JP2000_RGB, COMPRESSION.APERIO_JP2000_YCBC}


def read_tiff(path: Path, scratch: Path) -> StoredPicture:
    """The first picture: of a stack, the channels of its first slice. It may need files in `scratch`."""
    with open_tiff(path) as tiff:
        header = read_header(tiff)
        pages = _channels(tiff, header) or [_main_page(tiff)]
        loads = [load_page(page, path, scratch) for page in pages]
    if len(pages) == 1:
        return StoredPicture(loads[0], header.microns_per_pixel, header.magnification)

    def load() -> pyvips.Image:
        first, *others = (one() for one in loads)
        return first.bandjoin(others)

    palettes = header.palettes or ramps(*COLOURS.values())
    return StoredPicture(load, header.microns_per_pixel, palettes=palettes)


def suits_openslide(path: Path, vendor: str) -> bool:
    """A plain TIFF does if it has smaller levels, and nothing to settle that OpenSlide would miss."""
    if vendor not in ("aperio", "generic-tiff"):
        return True
    with open_tiff(path) as tiff:
        first = tiff.pages.first
        if vendor == "aperio":
            return first.compression in APERIO_CODECS
        levels = [one for one in pages_of(tiff) if one.is_tiled]
        colour = all(is_plain(one) and (one.dtype, one.samplesperpixel) == (np.uint8, 3) for one in levels)
        upright = first.tags.valueof("Orientation", 1) == 1 and not first.is_reduced
        return colour and upright and len(tiff.pages) > 1 and not read_header(tiff).microns_per_pixel


def is_plain_picture(path: Path) -> bool:
    """One page of whole numbers, which libvips reads by itself."""
    with open_tiff(path) as tiff:
        first = tiff.pages.first
        whole = first.sampleformat == SAMPLEFORMAT.UINT and all(first.databytecounts) and not first.is_reduced
        return is_plain(first) and whole and not _channels(tiff, read_header(tiff))


def check_all_tiles(path: Path) -> None:
    with open_tiff(path) as tiff:
        for page in pages_of(tiff):
            if page.is_tiled:
                check_tiles(page)
                # Decoding has compared deflate's checksum.
                if page.compression not in DEFLATE:
                    check_endings(page)
        if not tiff.pages.first.is_tiled:
            check_endings(tiff.pages.first)


def _main_page(tiff: TiffFile) -> TiffPage:
    """Some scanners and cameras put a preview first."""
    first = tiff.pages.first
    return (
        max(pages_of(tiff), key=lambda one: one.imagewidth * one.imagelength) if first.is_reduced else first
    )


def _channels(tiff: TiffFile, header: Header) -> list[TiffPage]:
    """The page of each channel, where each has its own. Three of no stated colour are red, green and blue."""
    count, palettes = len(header.channel_pages), header.palettes
    if count < 2 or tiff.pages.first.samplesperpixel > 1:
        return []
    # Channels add up as light does, so each must start from black.
    adds_up = len(palettes) == count and not any(one[0].any() for one in palettes) if palettes else count == 3
    if count > MAX_CHANNELS or not adds_up:
        raise Refusal(
            _("Its %(count)d channels do not add up to a colour picture. Save it again as an RGB TIFF.")
            % {"count": count}
        )
    pages = [tiff.pages.get(index).aspage() for index in header.channel_pages]
    if len({page.shape for page in pages}) > 1:
        raise Refusal(_(limits.DAMAGED))
    return pages
