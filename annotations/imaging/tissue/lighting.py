"""What bare glass would look like at each cell of an overview, however it is lit or tinted.

`glass.py` fits one grey surface to a picture that is mostly glass. Here there may be little glass, or none.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from annotations.imaging.tissue.mask import Cells
from annotations.imaging.tissue.overview import Overview, Values

WHITE = 253  # in every channel: padding, or glass of which the camera shows nothing
LEVEL, SENSOR_NOISE = 1.2, 8  # grey levels by which plain ground may bend, and one pixel may stray
LEAST_CELLS, LEAST_SHARE = 16, 0.02  # of a stretch of glass; the share is of the largest stretch
LEAST_PLAIN = 0.2  # of all that is as bright as the glass
DIMMEST = 0.65  # of the picture's brightest parts
PINK, PINKER, BRIGHT = 25, 6, 235  # levels: see `_is_glass`
SKETCH = 256  # cells along the longer side, at most


@dataclass(frozen=True)
class Lighting:
    colour: Values
    noise: float  # the grain of bare glass

    @classmethod
    def of(cls, overview: Overview) -> Self:
        glass = _bare_glass(overview)
        if glass.any():
            colour, green = _spread(overview.colour, glass), overview.colour[..., 1]
            as_bright = (green > 0.97 * colour[..., 1]) & (green < WHITE)
            # Otherwise these were only the calmest patches of a field that is full of tissue.
            if glass.sum() > LEAST_PLAIN * as_bright.sum():
                return cls(colour, float(overview.grain[glass].mean()))
        return cls(np.full_like(overview.colour, 255), 0)


def _bare_glass(overview: Overview) -> Cells:
    """Some of it: wide plain stretches, away from any edge."""
    colour = overview.colour
    bend = np.maximum.reduce(cv2.split(cv2.absdiff(cv2.blur(colour, (3, 3)), cv2.blur(colour, (5, 5)))))
    shown = np.minimum.reduce(cv2.split(colour)) < WHITE
    plain = (cv2.dilate(bend, np.ones((3, 3))) <= LEVEL + SENSOR_NOISE / 2 / overview.cell) & shown
    if not plain.any():
        return plain
    count, stretch = cv2.connectedComponents(plain.view(np.uint8), connectivity=4)
    numbers = stretch[plain]
    sizes = np.bincount(numbers, minlength=count)
    colours = np.stack([np.bincount(numbers, one, count) for one in colour[plain].T]) / sizes.clip(1)
    brightest = float(np.percentile(colour[..., 1][shown], 98))
    return _is_glass(colours, sizes, brightest)[stretch]


def _is_glass(colours: Values, sizes: Values, brightest: float) -> Cells:
    """Ink and black padding are plain too, but dark. Keratin can be plain, but is pinker than the glass."""
    red, green, blue = colours
    pink = np.minimum(red, blue) - green
    # A camera can show glass as pink, but only as a bright pink.
    unstained = (pink < PINK) | (np.maximum(red, blue) > BRIGHT)
    possible = (sizes >= LEAST_CELLS) & (colours.min(axis=0) > DIMMEST * max(brightest, 100)) & unstained
    largest = np.argmax(sizes * possible)
    return possible & (sizes >= LEAST_SHARE * sizes[largest]) & (pink < pink[largest] + PINKER)


def _spread(colour: Values, known: Cells) -> Values:
    """Smooth the known colours, and carry them on into the gaps from ever smaller copies."""
    weight = known.astype(np.float32)
    copies: list[Values] = [np.dstack([colour * weight[..., None], weight])]
    while (longest := max(copies[-1].shape[:2])) > 1:
        smaller = cv2.pyrDown(copies[-1], borderType=cv2.BORDER_REPLICATE)
        copies = [smaller] if longest > SKETCH else [*copies, smaller]
    spread = copies[-1][..., :3] / copies[-1][..., 3:]
    for copy in reversed(copies):
        rough = cv2.resize(spread, copy.shape[1::-1])
        spread = (copy[..., :3] + 0.05 * rough) / (copy[..., 3:] + 0.05)
    return cv2.resize(spread, known.shape[::-1])
