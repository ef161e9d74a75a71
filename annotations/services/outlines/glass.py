"""Where a Hamamatsu slide's picture lies on its glass, as its original states."""

import struct

from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from tifffile import TiffFile

from annotations.formats.outlines import MALFORMED
from annotations.models import Image
from oralsite.refusal import Refusal

# Nanometres from the centre of the glass to that of the picture, across and down.
OFFSET_TAGS = (65422, 65423)
RESOLUTION_TAGS = (282, 283)
UNIT_TAG = 296
MICRONS_IN_UNIT = {2: 25_400, 3: 10_000}


def pixels_from_glass(image: Image) -> tuple[tuple[float, float], tuple[float, float]]:
    """The scale and then the shift that take microns from the centre of the glass to the image's pixels."""
    try:
        original = image.files.order_by("pk")[0]
        # Past 4 GB, an NDPI's offsets no longer read as a TIFF's.
        is_large = original.size >= 2**32
        with (
            default_storage.open(original.stored_as) as file,
            TiffFile(file, is_ndpi=is_large or None) as slide,
        ):
            tags = slide.pages.first.tags
            x, y = (((tags[n].value + 2**31) % 2**32 - 2**31) / 1000 for n in OFFSET_TAGS)  # always signed
            microns = MICRONS_IN_UNIT[tags[UNIT_TAG].value]
            across, down = (tags[n].value[0] / tags[n].value[1] / microns for n in RESOLUTION_TAGS)
    except (OSError, struct.error, *MALFORMED) as error:
        raise Refusal(
            _(
                "Hamamatsu's NDPA counts from the centre of the glass, and this image does not state "
                "where it lies there. Import the original NDPI slide."
            )
        ) from error
    return (across, down), (image.width / 2 - x * across, image.height / 2 - y * down)
