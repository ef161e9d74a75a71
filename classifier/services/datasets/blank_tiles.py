"""Find samples that show nothing: bare glass, or the padding of a scan."""

import math

import numpy as np

from annotations.imaging.picture import Picture
from classifier.plans.windows import Window

MOST_LEVELS = 6  # of 255, between the darkest and the brightest pixel: no more than a sensor's noise
OVERVIEW_SIDE = 256
SLIDE_OVERVIEW_SIDE = 2048
STAINED = (10, 215)  # above a scan's black padding in some channel, and below glass in some
LEAST_TISSUE = 0.1


def blank_among(picture: Picture, windows: list[Window]) -> set[Window]:
    """One small overview clears most windows, so only the doubtful ones are read."""
    shrink, overview = _overview(picture, OVERVIEW_SIDE)

    def inside(start: int, length: int) -> slice:
        # Shrinking smears a window's neighbours three pixels into it.
        return slice(math.ceil(start * shrink) + 3, max(0, math.floor((start + length) * shrink) - 3))

    doubtful = (w for w in windows if _is_flat(overview[inside(w.y, w.height), inside(w.x, w.width)]))
    return {w for w in doubtful if _is_flat(picture.read(w.x, w.y, w.width, w.height, (w.width, w.height)))}


def tissue_among(picture: Picture, windows: list[Window]) -> list[Window]:
    shrink, overview = _overview(picture, SLIDE_OVERVIEW_SIDE)
    stained = (overview.max(axis=2) > STAINED[0]) & (overview.min(axis=2) < STAINED[1])

    def over(start: int, length: int) -> slice:
        return slice(math.floor(start * shrink), math.ceil((start + length) * shrink))

    return [w for w in windows if stained[over(w.y, w.height), over(w.x, w.width)].mean() >= LEAST_TISSUE]


def _overview(picture: Picture, side: int) -> tuple[float, np.ndarray]:
    shrink = min(1, side / max(picture.width, picture.height))
    size = math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)
    return shrink, picture.read(0, 0, picture.width, picture.height, size)


def _is_flat(pixels: np.ndarray) -> bool:
    return pixels.size == 0 or np.ptp(pixels, axis=(0, 1)).max() <= MOST_LEVELS
