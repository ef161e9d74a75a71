"""Tell tissue from glass, ink, dust and padding.

Tissue is darker than the glass beside it, and either has the colour of H&E or is grainy throughout.
Glass, ink and padding are plain, with sharp edges; dust, hairs and a coverslip's edge are small or thin.
"""

import cv2
import numpy as np

from annotations.imaging.picture import Picture
from annotations.imaging.tissue.lighting import Lighting
from annotations.imaging.tissue.mask import Cells, TissueMask
from annotations.imaging.tissue.overview import Overview, Values

FAINTEST, FAINTEST_STAIN = 0.02, 0.004  # shares of the light that are absorbed
HALOS = ((3, 0.3), (5, 0.07))  # in a square of so many cells, less than this share of the darkest is its halo
# Grain that tissue has at least, in grey levels: always, and more where dark, at an edge, or inky.
LEAST_GRAIN, GRAIN_OF_DARK, GRAIN_OF_EDGE, GRAIN_OF_INK = 0.25, 0.6, 8, 3
DARKEST_WALL = 0.2
# Areas in cells: the least of a stained piece and of any other, and the most of a hole that is filled.
SPECK, DUST, GAP = 12, 100, 40


def find_tissue(picture: Picture, microns_per_pixel: float | None) -> TissueMask:
    overview = Overview.of(picture, microns_per_pixel)
    lighting = Lighting.of(overview)
    channels = cv2.split(1 - overview.colour / lighting.colour)
    absorbed = np.maximum.reduce(channels)
    darker = absorbed > FAINTEST
    for side, share in HALOS:
        darker &= absorbed > share * cv2.dilate(absorbed, _square(side))
    inky = _has_ink_colour(*channels)
    stained = darker & ~inky & _has_stain_colour(*(_mean(one, darker, 3) for one in channels))

    grain = overview.grain - 1.5 * lighting.noise - LEAST_GRAIN
    edges = cv2.morphologyEx(absorbed, cv2.MORPH_GRADIENT, _square(3))
    rough = grain > GRAIN_OF_DARK * absorbed + GRAIN_OF_EDGE * edges + GRAIN_OF_INK * inky
    inside = darker & _morph(_morph(darker, cv2.MORPH_CLOSE, 3), cv2.MORPH_ERODE, 3)
    grainy = darker & (_mean(rough, inside, 7) > 0.45)
    solid = _morph(_morph(grainy | stained, cv2.MORPH_CLOSE, 3), cv2.MORPH_OPEN, 5)
    solid = darker & _morph(_larger_than(solid, DUST), cv2.MORPH_DILATE, 3)
    fat = _lace(darker & ~solid & (grain > 0) & (cv2.dilate(absorbed, _square(5)) < DARKEST_WALL))
    tissue = _morph(solid | fat | _larger_than(stained, SPECK), cv2.MORPH_CLOSE, 3)
    return TissueMask(picture.width, picture.height, overview.cell, ~_larger_than(~tissue, GAP))


def _lace(walls: Cells) -> Cells:
    """Fat is a net of walls around empty cells. They are too thin for a JPEG to keep their colour."""
    walls = _larger_than(walls, SPECK)
    net = walls & (cv2.blur(walls.astype(np.float32), (15, 15)) > 0.15)
    return _larger_than(_morph(_morph(net, cv2.MORPH_CLOSE, 11), cv2.MORPH_OPEN, 7), DUST)


def _has_stain_colour(red: Values, green: Values, blue: Values) -> Cells:
    """Both stains of H&E absorb green most. Blue and green ink absorb more red, and red ink as much blue."""
    return (0.9 * green - red > FAINTEST_STAIN) & (0.8 * green - blue > FAINTEST_STAIN)


def _has_ink_colour(red: Values, green: Values, blue: Values) -> Cells:
    """From the shares that are absorbed: a deep green, blue, red or black, or the grey of thin black ink."""
    least, most = np.minimum.reduce([red, green, blue]), np.maximum.reduce([red, green, blue])
    return (
        ((red > green + 0.15) & (blue > green - 0.1))
        | ((red > 0.5) & (red > blue + 0.35) & (red > green + 0.05))
        | ((np.minimum(green, blue) > red + 0.4) & (blue > 0.85 * green))
        | (least > 0.8)
        | ((least > 0.5) & (most - least < 0.08))
    )


def _mean(values: Values, among: Cells, side: int) -> Values:
    """In the square around each cell. Zero where it holds none of `among`."""
    weights = among.astype(np.float32)
    return cv2.blur(values * weights, (side, side)) / cv2.blur(weights, (side, side)).clip(1e-3)


def _larger_than(cells: Cells, area: int) -> Cells:
    """Without the smaller pieces. In a tiny picture, they can be all that there is."""
    _count, piece, facts, _middles = cv2.connectedComponentsWithStats(cells.view(np.uint8))
    return cells & (facts[:, cv2.CC_STAT_AREA] > min(area, cells.size // 50))[np.asarray(piece, np.int32)]


def _morph(cells: Cells, operation: int, side: int) -> Cells:
    return cv2.morphologyEx(cells.view(np.uint8), operation, _square(side)) > 0


def _square(side: int) -> Values:
    return np.ones((side, side), np.uint8)
