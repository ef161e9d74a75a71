"""Turn an uploaded picture into the one upright, 8-bit sRGB pyramid that serves tiles and training."""

from pathlib import Path

import pyvips

from annotations.imaging.decoding import decode, ome_header, orientation_of
from annotations.imaging.facts import PictureFacts
from annotations.imaging.limits import DAMAGED
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

PYRAMID_VERSION = 2
# Photomicrographs stay exact, since their pixels are a model's input; larger pictures become JPEG tiles.
LOSSLESS_UP_TO_PIXELS = 6_000_000
# libvips cannot read back larger tiles from a very small picture.
STORED_TILE_SIZE = 256
SENSOR_DEPTHS = (8, 10, 12, 14, 16)


def write_pyramid(source: Path, target: Path) -> PictureFacts:
    """Decode every pixel of `source`, or refuse it with the reason."""
    try:
        stored = decode(source)
        image = _to_srgb(_to_8_bits(stored, source).autorot())
        save_pyramid(image, target)
    except pyvips.Error as error:
        if "No space left" in str(error):
            raise Refusal(_("The disk is full.")) from error
        raise Refusal(_(DAMAGED)) from error
    scale = ome_header(stored).microns_per_pixel
    return PictureFacts(image.width, image.height, scale, orientation=orientation_of(stored))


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


def _to_8_bits(image: pyvips.Image, source: Path) -> pyvips.Image:
    """Cameras write 10, 12 or 14 bits into 16 without saying so: the brightest value tells which."""
    if image.interpretation in ("lab", "labq", "labs"):
        return image.colourspace("srgb")
    colours = 4 if image.interpretation == "cmyk" else 3 if image.bands >= 3 else 1
    bands = colours + 1 if image.bands == colours + 1 else colours
    image = image[:bands]
    if image.format != "uchar":
        statistics = decode(source).stats().numpy()
        brightest = statistics[1:, 1]
        whites = [_white(brightest[:colours].max())] * colours + [*map(_white, brightest[colours:bands])]
        image = (image * [255 / white for white in whites] + 0.5).cast("uchar")
    return image.copy(interpretation={1: "b-w", 3: "srgb", 4: "cmyk"}[colours])


def _white(brightest: float) -> float:
    whites = (1, *(2**depth - 1 for depth in SENSOR_DEPTHS))
    return next((white for white in whites if brightest <= white), float(brightest))


def _to_srgb(image: pyvips.Image) -> pyvips.Image:
    if image.get_typeof("icc-profile-data"):
        image = image.icc_transform("srgb", embedded=True)
    image = image.colourspace("srgb")
    return image.flatten(background=255) if image.hasalpha() else image
