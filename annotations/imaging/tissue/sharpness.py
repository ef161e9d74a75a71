"""How well a picture is in focus, from a few places in its tissue."""

from contextlib import suppress

import cv2
import numpy as np

from annotations.imaging.picture import Picture, UnreadableTile
from annotations.imaging.tissue.mask import TissueMask

MICRONS, SIDE, PLACES = 1.0, 96, 15  # per pixel of a place, and its pixels
UNSCALED_SHRINK = 4  # right for a scan at 40x, and lenient with one at 20x
LEAST_SIDE = 32


def sharpness_of(picture: Picture, mask: TissueMask, microns_per_pixel: float | None) -> float | None:
    """Detail of about 4 µm over detail of about 15 µm, so the depth of the stain does not matter."""
    shrink = max(1, MICRONS / microns_per_pixel) if microns_per_pixel else UNSCALED_SHRINK
    span = min(round(SIDE * shrink), picture.width, picture.height)
    if (side := round(span / shrink)) < LEAST_SIDE:
        return None
    # The middles of up to a thousand cells of tissue, of which the best covered are read.
    cells = np.flatnonzero(mask.cells)
    rows, columns = np.divmod(cells[:: 1 + len(cells) // 1000], mask.cells.shape[1])
    corners = np.column_stack([columns, rows]) * mask.cell - span // 2
    corners = corners.clip(0, (picture.width - span, picture.height - span))
    shares = mask.shares(np.column_stack([corners, np.full_like(corners, span)]))
    corners = np.unique(corners[shares >= 0.9 * shares.max(initial=0)], axis=0)
    ratios = []
    for x, y in corners[:: 1 + len(corners) // PLACES].tolist():
        with suppress(UnreadableTile):
            grey = cv2.cvtColor(picture.read(x, y, span, span, (side, side)), cv2.COLOR_RGB2GRAY)
            fine, middle, coarse = (cv2.GaussianBlur(grey.astype("f"), (0, 0), one) for one in (0.6, 1.2, 4))
            if broad := np.std(middle - coarse):
                ratios.append(np.std(fine - middle) / broad)
    return float(np.median(ratios)) if ratios else None
