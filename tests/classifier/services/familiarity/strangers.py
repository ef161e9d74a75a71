"""Pictures that are unlike those of `add_cohort`."""

import numpy as np

from tests.classifier.cohort import SIDE
from tests.factories import add_image


def stripes(mark=0, width=1, *, slanted=False):
    rows, columns = np.indices((SIDE, SIDE))
    dark = (columns + rows * slanted) // width % 2
    pixels = np.where(dark[..., None], (60, 20, 110), (220, 170, 200)).astype(np.uint8)
    pixels[0, 0, 0] ^= mark
    return pixels


def add_stranger(project, mark=0, **fields):
    return add_image(project, **{"patient": f"S{mark}", "pixels": stripes(mark)} | fields)
