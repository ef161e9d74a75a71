"""From a scanner's colour profile to sRGB."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageCms

from annotations.imaging.resampling import Pixels

COLOUR_BITS = 0xFFFFFF


class ToSrgb:
    def __init__(self, profile: ImageCms.ImageCmsProfile) -> None:
        self._profile = profile.tobytes()
        self._transform = ImageCms.buildTransform(
            profile, ImageCms.createProfile("sRGB"), "RGB", "RGB", ImageCms.Intent.RELATIVE_COLORIMETRIC
        )

    def convert(self, pixels: Pixels) -> Pixels:
        return np.array(self._transform.apply(Pillow.fromarray(pixels)))

    def look_up(self, pixels: Pixels) -> Pixels:
        """The same values, faster over many tiles: each colour is converted only when it is first seen."""
        table, colours = _known_colours(self._profile), _packed(pixels) & COLOUR_BITS
        found = table.take(colours)
        if not found.all():
            new = found == 0
            found[new] = table[colours[new]] = _packed(self.convert(pixels[new][None]))[0]
        return np.asarray(cv2.cvtColor(found[..., None].view(np.uint8), cv2.COLOR_RGBA2RGB), np.uint8)


def _packed(pixels: Pixels) -> NDArray[np.uint32]:
    """One number for each pixel. It is opaque, and so never zero."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0]


@lru_cache(maxsize=2)
def _known_colours(profile: bytes) -> NDArray[np.uint32]:
    """64 MB at most, which all slides of one scanner share."""
    return np.zeros(COLOUR_BITS + 1, "<u4")
