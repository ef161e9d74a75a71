"""Which tiles a model of release 0.1.0 scores. Never change it: those models must predict as they did."""

import math

from annotations.imaging.picture import Picture
from classifier.plans.windows import Window

OVERVIEW_SIDE = 2048
STAINED = (10, 215)  # above a scan's black padding in some channel, and below glass in some
LEAST_TISSUE = 0.1


def darker_than_glass(picture: Picture, windows: list[Window]) -> list[Window]:
    shrink = min(1, OVERVIEW_SIDE / max(picture.width, picture.height))
    size = math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)
    overview = picture.read(0, 0, picture.width, picture.height, size)
    stained = (overview.max(axis=2) > STAINED[0]) & (overview.min(axis=2) < STAINED[1])

    def over(start: int, length: int) -> slice:
        return slice(math.floor(start * shrink), math.ceil((start + length) * shrink))

    return [w for w in windows if stained[over(w.y, w.height), over(w.x, w.width)].mean() >= LEAST_TISSUE]
