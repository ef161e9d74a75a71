"""Whole slides, read from their own pyramid. Labels, macro pictures and header text are never touched."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pyvips
from openslide import OpenSlide, OpenSlideCache, OpenSlideError
from PIL import Image as Pillow
from PIL import ImageCms

from annotations.imaging import limits
from annotations.imaging.colours import ToSrgb
from annotations.imaging.decoding import TIFF, starts_as
from annotations.imaging.facts import PictureFacts, positive_number
from annotations.imaging.handles import Handles, UnreadableTile
from annotations.imaging.mosaic import Level, Place, assemble
from annotations.imaging.normalise import save_pyramid
from annotations.imaging.picture import Box, Picture, Pixels
from annotations.imaging.tiff.jpeg_tiles import jpeg_levels
from annotations.imaging.tiff.reader import check_all_tiles
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# A slide's pyramid serves if no view of it has to decode more than these allow.
MAX_SMALLEST_LEVEL_PIXELS = 5000**2
MAX_STEP_BETWEEN_LEVELS = 8.5
PROBES_PER_SIDE, PROBE_SIZE = 6, 256
BLOCK_SIZE = 4096
CACHE_BYTES = 2**25  # for all handles of one slide
# In these formats a level is one TIFF page, whose tiles neither overlap nor lie at an offset.
PLAIN_GRIDS = ("aperio", "generic-tiff")
NAMED_FILE = re.compile(
    rb"^\s*(?:ImageFile|MapFile|OptimisationFile|MacroImage|INDEXFILE|FILE_\d)[^=\n]*=(.*)$", re.MULTILINE
)


class Slide(Picture):
    """The scanned area of a slide. Open it only in a folder made by `lay_out`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._handles = Handles(partial(_open, path, OpenSlideCache(CACHE_BYTES)), OpenSlideError)
        with self._handles.borrow() as slide:
            self.facts, header, profile = _facts(slide), dict(slide.properties), slide.color_profile
            self._sizes, self._shrinks = slide.level_dimensions, slide.level_downsamples
        self._is_plain_grid = header["openslide.vendor"] in PLAIN_GRIDS
        self._tile = [int(header.get(f"openslide.level[0].tile-{side}", 1)) for side in ("width", "height")]
        self.width, self.height = self.facts.width, self.facts.height
        self.tiles_are_checked = False
        self._to_srgb = ToSrgb(profile) if profile and profile.profile.xcolor_space == "RGB " else None

    @property
    def has_pyramid(self) -> bool:
        steps = [smaller / larger for larger, smaller in pairwise(self._shrinks)]
        smallest = math.prod(self._sizes[-1])
        return smallest <= MAX_SMALLEST_LEVEL_PIXELS and max(steps, default=1) <= MAX_STEP_BETWEEN_LEVELS

    def probe(self) -> None:
        """Decode a grid over each level, out to its last tile, which is what a cut-off file lacks."""
        most = 2 if self.tiles_are_checked else PROBES_PER_SIDE
        for level, (width, height) in enumerate(self._sizes):
            for x, y in product(_probes(width, most), _probes(height, most)):
                self._region(level, x, y, PROBE_SIZE, PROBE_SIZE)

    def write_pyramid(self, target: Path) -> None:
        """Block by block through files beside `target`, so that memory stays flat."""
        blocks: list[pyvips.Image] = []
        for y, x in product(range(0, self.height, BLOCK_SIZE), range(0, self.width, BLOCK_SIZE)):
            size = min(BLOCK_SIZE, self.width - x), min(BLOCK_SIZE, self.height - y)
            block = str(target.with_name(f"block-{len(blocks)}.tif"))
            pixels = pyvips.Image.new_from_array(self.read(x, y, *size, size), interpretation="srgb")
            pixels.tiffsave(block, tile=True, compression="deflate", level=1)
            blocks.append(pyvips.Image.tiffload(block))
        whole = pyvips.Image.arrayjoin(blocks, across=math.ceil(self.width / BLOCK_SIZE))
        save_pyramid(whole.crop(0, 0, self.width, self.height), target)

    def read(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> Pixels:
        region = self._region(*self._place((x, y, width, height), size))
        pixels = np.array(region.resize(size, Pillow.Resampling.LANCZOS, reducing_gap=2))
        return self._to_srgb.convert(pixels) if self._to_srgb else pixels

    def _assemble(self, boxes: Sequence[Box], size: tuple[int, int]) -> Iterator[Pixels | None]:
        for pixels in assemble((self._place(box, size) for box in boxes), self._levels, size):
            yield self._to_srgb.look_up(pixels) if self._to_srgb and pixels is not None else pixels

    def _place(self, box: Box, size: tuple[int, int]) -> Place:
        x, y, width, height = box
        # Levels are rounded to whole pixels, so "4 times smaller" is stored as 4.0003.
        level = max(0, bisect_right(self._shrinks, 1.02 * min(width / size[0], height / size[1])) - 1)
        shrink = self._shrinks[level]
        corner = (x + self.facts.origin_x) / shrink, (y + self.facts.origin_y) / shrink
        return Place(level, *corner, max(1, round(width / shrink)), max(1, round(height / shrink)))

    def _region(self, level: int, x: float, y: float, width: int, height: int) -> Pillow.Image:
        """In the level's pixels. What was not scanned is white."""
        shrink = self._shrinks[level]
        with self._handles.borrow() as slide:
            region = slide.read_region((round(x * shrink), round(y * shrink)), level, (width, height))
        pixels = Pillow.new("RGB", region.size, "white")
        pixels.paste(region, mask=region)
        return pixels

    def _block(self, level: int, x: int, y: int, width: int, height: int) -> Pixels:
        return np.asarray(self._region(level, x, y, width, height))

    @cached_property
    def _levels(self) -> list[Level]:
        own = jpeg_levels(self._path) if self._is_plain_grid else {}
        return [
            own.get(size) or Level.in_blocks(partial(self._block, level), size, self._tile)
            for level, size in enumerate(self._sizes)
        ]


@contextmanager
def checked_slide(path: Path, vendor: str) -> Iterator[Slide]:
    """A newly uploaded slide. Whatever fails to decode inside the block is refused."""
    if vendor == "mirax":
        _check_named_files(path.with_suffix("") / "Slidedat.ini")
    elif vendor == "hamamatsu" and not starts_as(path, TIFF):
        _check_named_files(path)
    try:
        slide = Slide(path)
        limits.check_pixels(slide.width, slide.height, limits.MAX_SLIDE_PIXELS)
        if vendor == "dicom":
            _check_one_series(path.parent)
        elif vendor != "hamamatsu" and starts_as(path, TIFF):
            check_all_tiles(path)
            slide.tiles_are_checked = True
        yield slide
    except (OpenSlideError, UnreadableTile, ImageCms.PyCMSError) as error:
        raise Refusal(_("The slide is damaged, or some of its files are missing.")) from error


def _open(path: Path, cache: OpenSlideCache) -> OpenSlide:
    slide = OpenSlide(path)
    slide.set_cache(cache)
    return slide


def _check_named_files(index: Path) -> None:
    """OpenSlide follows these names wherever they lead."""
    for name in NAMED_FILE.findall(index.read_bytes()):
        if re.search(rb"[/\\:]", name):
            raise Refusal(_("The slide names a file outside its own folder."))


def _check_one_series(folder: Path) -> None:
    """OpenSlide would read one series, and pass over the others in silence."""
    files = [path for path in folder.iterdir() if path.name != "DICOMDIR"]
    if len({OpenSlide(path).properties.get("openslide.quickhash-1") for path in files}) > 1:
        raise Refusal(_("These DICOM files belong to several slides. Put each slide in a folder of its own."))


def _facts(slide: OpenSlide) -> PictureFacts:
    header = slide.properties
    # For a plain TIFF, OpenSlide works out a scale from the printing resolution.
    has_scale = header["openslide.vendor"] != "generic-tiff"
    return PictureFacts(
        width=int(header.get("openslide.bounds-width", slide.dimensions[0])),
        height=int(header.get("openslide.bounds-height", slide.dimensions[1])),
        microns_per_pixel=positive_number(header.get("openslide.mpp-x")) if has_scale else None,
        magnification=positive_number(header.get("openslide.objective-power")),
        origin_x=int(header.get("openslide.bounds-x", 0)),
        origin_y=int(header.get("openslide.bounds-y", 0)),
    )


def _probes(length: int, most: int) -> list[float]:
    count = min(most, math.ceil(length / PROBE_SIZE))
    return np.linspace(0, max(0, length - PROBE_SIZE), count).tolist()
