"""A resize that comes close to Lanczos at a fraction of its cost, for factors near 1."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

LOBES = 3
SHIFTS_PER_PIXEL = 8
# Up to here, cubic interpolation alone shows no aliasing.
UNFILTERED_SHRINK = 1.15


def resample(
    pixels: Pixels, x: float, y: float, width: float, height: float, size: tuple[int, int]
) -> Pixels:
    """The box at `size`. It starts within the first pixel, and `pixels` reach past its end."""
    across, down = _kernel_for(x, width / size[0]), _kernel_for(y, height / size[1])
    if len(across) > 1 or len(down) > 1:
        pixels = np.asarray(
            cv2.sepFilter2D(pixels, -1, across, down, borderType=cv2.BORDER_REPLICATE), np.uint8
        )
    if (width, height) != size:
        fx, fy = size[0] / width, size[1] / height
        pixels = np.asarray(cv2.resize(pixels, None, fx=fx, fy=fy, interpolation=cv2.INTER_CUBIC), np.uint8)
    return np.ascontiguousarray(pixels[: size[1], : size[0]])


def _kernel_for(shift: float, shrink: float) -> NDArray[np.float32]:
    return _kernel(
        round(shift * SHIFTS_PER_PIXEL) / SHIFTS_PER_PIXEL, shrink if shrink > UNFILTERED_SHRINK else 1
    )


@lru_cache(maxsize=256)
def _kernel(shift: float, shrink: float) -> NDArray[np.float32]:
    """Moves by a part of a pixel, and removes the detail that is too fine for the smaller picture."""
    if (shift, shrink) == (0, 1):
        return np.ones(1, np.float32)
    reach = math.ceil(LOBES * shrink)
    distances = (np.arange(-reach, reach + 1) - shift) / shrink
    weights = np.sinc(distances) * np.sinc(distances / LOBES) * (abs(distances) < LOBES)
    return (weights / weights.sum()).astype(np.float32)
