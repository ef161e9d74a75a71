"""Place a region of normal-looking mucosa near a lesion on a photograph, for the user to confirm.

It goes by colour and smoothness alone. It cannot tell that the mucosa is healthy.
"""

import math
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from annotations.geometry.repair import Outline
from annotations.imaging.picture import Picture

SIDE = 256  # the photograph is examined with as many pixels as a square of this side
# In those pixels: the distance kept from the lesion, and the least and the usual side of the region.
MARGIN, LEAST_SIDE, USUAL_SIDE = 8, 16, 36
# In CIELAB. Skin and teeth are yellower than mucosa, gloves bluer or paler, and shadows darker.
HUES, LEAST_CHROMA, LIGHTNESS = (-20, 40), 16, (30, 85)
GLARE, EDGE = 12, 4.0
CLEAN = 0.95  # the share of a region that must look like mucosa

Values = NDArray[Any]  # OpenCV's results have no more exact type


def nearby_mucosa(picture: Picture, lesion: Outline, size: int) -> Polygon | None:
    """A square, with room for a patch of `size` pixels where the mucosa allows."""
    if lesion.is_empty:
        return None
    shrink = math.sqrt(picture.width * picture.height) / SIDE
    columns, rows = (max(1, round(side / shrink)) for side in (picture.width, picture.height))
    pixels = picture.read(0, 0, picture.width, picture.height, (columns, rows))
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    cell = np.array([picture.width / columns, picture.height / rows])
    x, y = (np.arange(columns) + 0.5) * cell[0], (np.arange(rows) + 0.5) * cell[1]
    inside = shapely.contains_xy(lesion.buffer(shrink), x, y[:, None])
    distance = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 5)
    plausible = _looks_like_mucosa(lab)
    for side in _sides(math.ceil((size + 2) / cell.min())):
        if side > min(columns, rows):
            continue
        fits = (_means(distance <= MARGIN, side) == 0) & (_means(plausible, side) >= CLEAN)
        if fits.any():
            cost = np.where(fits, _means(distance, side), np.inf)
            corner = np.array(np.unravel_index(cost.argmin(), cost.shape))[::-1]
            return shapely.box(*np.ceil(corner * cell), *np.floor((corner + side) * cell).clip(0, None))
    return None


def _sides(for_a_patch: int) -> list[int]:
    sides = [max(for_a_patch, USUAL_SIDE)]
    while sides[-1] > LEAST_SIDE:
        sides.append(max(LEAST_SIDE, int(sides[-1] * 0.8)))
    return sorted({*sides, max(for_a_patch, LEAST_SIDE)}, reverse=True)


def _looks_like_mucosa(lab: Values) -> Values:
    light, red, yellow = cv2.split(cv2.GaussianBlur(lab, (0, 0), 1))
    hue = np.degrees(np.arctan2(yellow, red))
    return (
        (HUES[0] < hue)
        & (hue < HUES[1])
        & (np.hypot(red, yellow) > LEAST_CHROMA)
        & (LIGHTNESS[0] < light)
        & (light < LIGHTNESS[1])
        & (lab[..., 0] - cv2.GaussianBlur(light, (0, 0), 6) < GLARE)
        & (np.hypot(cv2.Sobel(light, -1, 1, 0), cv2.Sobel(light, -1, 0, 1)) / 8 < EDGE)
    )


def _means(values: Values, side: int) -> Values:
    """Of each square that fits, by its top left corner."""
    sums = cv2.integral(values.astype(np.float64))
    return (sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]) / side**2
