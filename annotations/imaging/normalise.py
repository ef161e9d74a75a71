"""Turn an uploaded picture into the one upright, 8-bit sRGB pyramid that serves tiles and training."""

import errno
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

from annotations.imaging.decoding import decode, orientation_of
from annotations.imaging.facts import PictureFacts
from annotations.imaging.limits import DAMAGED
from annotations.imaging.stored import StoredPicture
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

PYRAMID_VERSION = 3
# Photomicrographs stay exact, since their pixels are a model's input; larger pictures become JPEG tiles.
LOSSLESS_UP_TO_PIXELS = 6_000_000
# libvips cannot read back larger tiles from a very small picture.
STORED_TILE_SIZE = 256
SENSOR_DEPTHS = (8, 10, 12, 14, 16)
# Floating-point values pass their white by up to this much, as after flat-field correction or sharpening.
OVERSHOOT = {1: 2.0} | {2**depth - 1: 1.25 for depth in SENSOR_DEPTHS}
DARKEST_WHITE = 1 / 16
# Where the upper quartile of a picture from 0 to 1 lies. On a scale of 255, that picture would be black.
USUAL_FRACTIONS = (0.25, 1.1)
LARGEST_SIGNED = {"char": 2**7 - 1, "short": 2**15 - 1}
SAMPLED_PIXELS = 250_000


def write_pyramid(source: Path, target: Path) -> PictureFacts:
    """Decode every pixel of `source`, or refuse it with the reason."""
    try:
        with TemporaryDirectory(dir=target.parent) as scratch:
            stored = decode(source, Path(scratch))
            loaded = stored.load()
            image = _to_srgb(_to_8_bits(loaded, stored).autorot())
            save_pyramid(image, target)
    except pyvips.Error as error:
        raise Refusal(_("The disk is full.") if "No space left" in str(error) else _(DAMAGED)) from error
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise Refusal(_("The disk is full.")) from error
    scale = stored.microns_per_pixel, stored.magnification
    return PictureFacts(image.width, image.height, *scale, orientation=orientation_of(loaded))


def save_pyramid(image: pyvips.Image, target: Path) -> None:
    lossless = image.width * image.height <= LOSSLESS_UP_TO_PIXELS
    image.tiffsave(
        str(target),
        pyramid=True,
        tile=True,
        tile_width=STORED_TILE_SIZE,
        tile_height=STORED_TILE_SIZE,
        bigtiff=True,
        keep="none",
        **({"compression": "deflate", "level": 1} if lossless else {"compression": "jpeg", "Q": 92}),
    )


def _to_8_bits(image: pyvips.Image, stored: StoredPicture) -> pyvips.Image:
    if image.interpretation in ("lab", "labq", "labs"):
        return image.colourspace("srgb")
    colours = len(stored.palettes) or (4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1)
    bands = colours + 1 if image.bands == colours + 1 else colours
    image = image[:bands]
    if image.format != "uchar":
        whites = _whites(stored.load()[:bands], colours)
        # What is not a number equals nothing, not even itself.
        image = ((image == image).ifthenelse(image, 0) * [255 / white for white in whites] + 0.5).cast(
            "uchar"
        )
    if stored.palettes:
        tables = [pyvips.Image.new_from_array(palette[None]) for palette in stored.palettes]
        shown = pyvips.Image.sum([image[band].maplut(table) for band, table in enumerate(tables)])
        return shown.cast("uchar").copy(interpretation="srgb")
    return image.copy(interpretation={1: "b-w", 3: "srgb", 4: "cmyk"}[colours])


def _whites(image: pyvips.Image, colours: int) -> list[float]:
    """For each band. All colours share theirs, and transparency has its own."""
    if image.format in ("ushort", "uint"):
        values, white = image.stats().numpy()[None, 1:, 1], _sensor_white
    else:
        step = min(math.isqrt(image.width * image.height // SAMPLED_PIXELS) + 1, image.width, image.height)
        values, white = image.subsample(step, step).numpy().reshape(-1, image.bands), _computed_white
    whites = [white(values[:, :colours])] * colours + [white(alpha) for alpha in values[:, colours:].T]
    return [min(one, LARGEST_SIGNED.get(image.format, one)) for one in whites]


def _sensor_white(values: NDArray[Any]) -> float:
    """Cameras write 10, 12 or 14 bits into 16 without saying so: the brightest value tells which."""
    return next((white for white in OVERSHOOT if values.max() <= white), float(values.max()))


def _computed_white(values: NDArray[Any]) -> float:
    """Glare may lie anywhere, so the bulk decides. On no usual scale, its top is white."""
    values = values[np.isfinite(values) & (values != 0)]
    if not values.size:
        return 1
    low, most_of_it, bright = np.percentile(values, (10, 75, 99.5))
    if low < -0.1 * abs(bright):
        raise Refusal(_("Many of its values are negative, so they are not colours. Save it as 8-bit RGB."))
    if USUAL_FRACTIONS[0] <= most_of_it <= USUAL_FRACTIONS[1]:
        return 1
    white = next((white for white, most in OVERSHOOT.items() if bright <= white * most), bright)
    return float(white if bright >= white * DARKEST_WHITE else bright)


def _to_srgb(image: pyvips.Image) -> pyvips.Image:
    if image.get_typeof("icc-profile-data"):
        image = image.icc_transform("srgb", embedded=True)
    image = image.colourspace("srgb")
    return image.flatten(background=255) if image.hasalpha() else image
