"""The arrays that the engine takes and returns."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # height x width x RGB
Features = NDArray[np.float32]  # one row per sample
FeatureMap = NDArray[np.float32]  # rows x columns x features, spanning one sample


def require_rgb(pixels: Pixels) -> None:
    """Other depths and channel counts would give plausible but wrong features."""
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.size == 0:
        raise ValueError(f"A sample must be 8-bit RGB pixels, not {pixels.dtype} of shape {pixels.shape}.")
