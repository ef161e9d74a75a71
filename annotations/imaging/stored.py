from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyvips
from numpy.typing import NDArray

# The red, green and blue that each of a channel's 256 values is shown in.
Palette = NDArray[np.uint8]


@dataclass(frozen=True)
class StoredPicture:
    """A picture as its file holds it. What `load` gives may stream from top to bottom, so use it once."""

    load: Callable[[], pyvips.Image]
    microns_per_pixel: float | None = None
    magnification: float | None = None
    # One for each band, where the bands are a microscope's channels.
    palettes: tuple[Palette, ...] = ()
