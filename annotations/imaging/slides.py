"""Whole slides, read from their own pyramid. Labels, macro pictures and header text are never touched."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pyvips
from openslide import OpenSlide, OpenSlideError
from PIL import Image as Pillow
from PIL import ImageCms

from annotations.imaging import limits
from annotations.imaging.decoding import TIFF, starts_as
from annotations.imaging.facts import PictureFacts, positive_number
from annotations.imaging.normalise import save_pyramid
from annotations.imaging.picture import Picture
from annotations.imaging.tiff.reader import check_all_tiles
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# A slide's pyramid serves if no view of it has to decode more than these allow.
MAX_SMALLEST_LEVEL_PIXELS = 5000**2
MAX_STEP_BETWEEN_LEVELS = 8.5
PROBES_PER_SIDE, PROBE_SIZE = 6, 256
BLOCK_SIZE = 4096
NAMED_FILE = re.compile(
    rb"^\s*(?:ImageFile|MapFile|OptimisationFile|MacroImage|INDEXFILE|FILE_\d)[^=\n]*=(.*)$", re.MULTILINE
)


class Slide(Picture):
    """The scanned area of a slide. Open it only in a folder made by `lay_out`."""

    def __init__(self, path: Path) -> None:
        self._slide = OpenSlide(path)
        self.facts = _facts(self._slide)
        self.width, self.height = self.facts.width, self.facts.height
        self.tiles_are_checked = False
        self._to_srgb = None
        if (profile := self._slide.color_profile) and profile.profile.xcolor_space == "RGB ":
            self._to_srgb = ImageCms.buildTransform(
                profile, ImageCms.createProfile("sRGB"), "RGB", "RGB", ImageCms.Intent.RELATIVE_COLORIMETRIC
            )

    @property
    def has_pyramid(self) -> bool:
        steps = [smaller / larger for larger, smaller in pairwise(self._slide.level_downsamples)]
        smallest = math.prod(self._slide.level_dimensions[-1])
        return smallest <= MAX_SMALLEST_LEVEL_PIXELS and max(steps, default=1) <= MAX_STEP_BETWEEN_LEVELS

    def probe(self) -> None:
        """Decode a grid over each level, out to its last tile, which is what a cut-off file lacks."""
        most = 2 if self.tiles_are_checked else PROBES_PER_SIDE
        for level, shrink in enumerate(self._slide.level_downsamples):
            width, height = self._slide.level_dimensions[level]
            for x, y in product(_probes(width, most), _probes(height, most)):
                self._slide.read_region((int(x * shrink), int(y * shrink)), level, (PROBE_SIZE, PROBE_SIZE))

    def write_pyramid(self, target: Path) -> None:
        """Block by block through files beside `target`, so that memory stays flat."""
        blocks: list[pyvips.Image] = []
        for y, x in product(range(0, self.height, BLOCK_SIZE), range(0, self.width, BLOCK_SIZE)):
            size = min(BLOCK_SIZE, self.width - x), min(BLOCK_SIZE, self.height - y)
            block = str(target.with_name(f"block-{len(blocks)}.tif"))
            self._view(x, y, *size, size).tiffsave(block, tile=True, compression="deflate", level=1)
            blocks.append(pyvips.Image.tiffload(block))
        whole = pyvips.Image.arrayjoin(blocks, across=math.ceil(self.width / BLOCK_SIZE))
        save_pyramid(whole.crop(0, 0, self.width, self.height), target)

    def _view(self, x: int, y: int, width: int, height: int, size: tuple[int, int]) -> pyvips.Image:
        # Levels are rounded to whole pixels, so "4 times smaller" is stored as 4.0003.
        level = self._slide.get_best_level_for_downsample(1.02 * min(width / size[0], height / size[1]))
        shrink = self._slide.level_downsamples[level]
        region = self._slide.read_region(
            (x + self.facts.origin_x, y + self.facts.origin_y),
            level,
            (max(1, round(width / shrink)), max(1, round(height / shrink))),
        )
        pixels = Pillow.new("RGB", region.size, "white")
        pixels.paste(region, mask=region)
        pixels = pixels.resize(size, Pillow.Resampling.LANCZOS, reducing_gap=2)
        if self._to_srgb:
            ImageCms.applyTransform(pixels, self._to_srgb, inPlace=True)
        return pyvips.Image.new_from_array(np.asarray(pixels), interpretation="srgb")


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
    except (OpenSlideError, ImageCms.PyCMSError) as error:
        raise Refusal(_("The slide is damaged, or some of its files are missing.")) from error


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
