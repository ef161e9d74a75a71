"""An outline by colour, from a click or a rough box, by GrabCut (Rother, Kolmogorov and Blake 2004).

It needs no weights and no preparation, so it is the outline assist's answer while SAM has none.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from annotations.geometry.repair import Outline
from annotations.imaging.clicks import (
    MIN_AREA,
    MIN_BOX,
    Click,
    Mask,
    clean_outline,
    clicks_on,
    marked_corners,
)
from annotations.imaging.picture import Box, Picture
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# The work is done on a small copy of the box and its margin, so the image's size does not matter.
WORKING_SIZE = 224
MARGIN = 0.15
ITERATIONS = 4
# In working pixels. A click claims a dot, and within its reach whatever has nearly its colour.
CLICK_DOT, CLICK_REACH, CLICK_TOLERANCE = 5, 24, (9, 4, 4)
# For guessing a box: shade and glints change lightness more than a lesion does.
LAB_WEIGHTS = np.array([0.1, 1, 1], np.float32)
TOLERANCES = np.geomspace(3, 40, 14)


def find_outline(picture: Picture, box: Sequence[float], clicks: Sequence[Click] = ()) -> Outline:
    """`box` is two opposite corners. An inside click beyond it widens it."""
    limits = np.array([picture.width, picture.height])
    low, high = marked_corners(box, clicks, picture.width, picture.height)
    margin = MARGIN * (high - low).max()
    corner = np.maximum(low - margin, 0).astype(int)
    span = np.minimum(high + margin, limits).astype(int) - corner
    window = (*corner.tolist(), *span.tolist())
    colours = _colours(picture, window)
    scale = colours.shape[1::-1] / span
    near = clicks_on(colours, window, clicks)
    mask = _first_guess(colours, (low - corner) * scale, (high - corner) * scale, near)
    if found := clean_outline(_cut(colours, mask), window, clicks, boxed=True):
        return found
    raise Refusal(_("Nothing here stands out in colour. Click inside the area, or drag a box around it."))


def guess_box(picture: Picture, view: Box, clicks: Sequence[Click]) -> list[float]:
    """Around the patches of like colour that were clicked. At least one inside click lies in the view."""
    colours = _colours(picture, view).astype(np.float32) * LAB_WEIGHTS
    steepness = np.sqrt(sum(np.square(slope).sum(axis=-1) for slope in np.gradient(colours, axis=(0, 1))))
    patches = [_patch(colours, steepness, one) for one in clicks_on(colours, view, clicks) if one.inside]
    x, y, width, height = cv2.boundingRect(np.bitwise_or.reduce(patches))
    scale = np.divide(view[2:], colours.shape[1::-1])
    middle, size = scale * (x + width / 2, y + height / 2) + view[:2], scale * (width, height)
    reach = np.maximum(size * (0.5 + MARGIN), max(MIN_BOX, size.max() / 8))
    return [*middle - reach, *middle + reach]


def _patch(colours: Mask, steepness: Mask, click: Click) -> Mask:
    """Grown from the click to the tolerance at which even the fainter quarter of its edge is steepest."""
    spot = int(click.y), int(click.x)
    unlike = np.linalg.norm(colours - colours[spot], axis=-1)
    best = cv2.circle(np.zeros(unlike.shape, np.uint8), spot[::-1], CLICK_DOT, [1], cv2.FILLED)
    steepest = 0.0
    for tolerance in TOLERANCES:
        parts = cv2.connectedComponents((unlike <= tolerance).astype(np.uint8))[1]
        patch = (parts == parts[spot]).astype(np.uint8)
        if patch.mean() > 0.5:
            break
        edge = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
        steep = float(np.percentile(steepness[edge[:, 0, 1], edge[:, 0, 0]], 25))
        if cv2.contourArea(edge) >= MIN_AREA and steep > steepest:
            best, steepest = patch, steep
    return best


def _colours(picture: Picture, window: Box) -> Mask:
    width, height = (max(2, round(side * WORKING_SIZE / max(window[2:]))) for side in window[2:])
    pixels = picture.show(*window, (width, height))
    return cv2.cvtColor(cv2.GaussianBlur(pixels, (0, 0), 1), cv2.COLOR_RGB2Lab)


def _first_guess(colours: Mask, low: Mask, high: Mask, clicks: list[Click]) -> Mask:
    """Outside the box is background; its corners probably are, and the ellipse in it probably is not."""
    y, x = np.indices(colours.shape[:2]) + 0.5
    across, down = np.abs(np.stack([x, y], axis=-1) - (low + high) / 2).transpose(2, 0, 1)
    across, down = across * 2 / (high - low)[0], down * 2 / (high - low)[1]
    mask = np.full(colours.shape[:2], cv2.GC_BGD, np.uint8)
    mask[np.maximum(across, down) <= 1] = cv2.GC_PR_BGD
    mask[np.hypot(across, down) <= 0.85] = cv2.GC_PR_FGD
    in_box = mask != cv2.GC_BGD
    distances = [np.hypot(x - click.x, y - click.y) for click in clicks]
    for click, distance in zip(clicks, distances, strict=True):
        alike = _alike(colours, click) & (distance <= CLICK_REACH) & in_box
        mask[alike] = cv2.GC_FGD if click.inside else cv2.GC_BGD
    # Dots come last, so that no click is overruled by the reach of another.
    for click, distance in zip(clicks, distances, strict=True):
        mask[distance <= CLICK_DOT] = cv2.GC_FGD if click.inside else cv2.GC_BGD
    return mask


def _alike(colours: Mask, click: Click) -> Mask:
    """The pixels of nearly the clicked colour that are joined to the click."""
    spot = int(click.y), int(click.x)
    close = (np.abs(colours.astype(int) - colours[spot]) <= CLICK_TOLERANCE).all(axis=-1)
    parts = cv2.connectedComponents(close.astype(np.uint8))[1]
    return parts == parts[spot]


def _cut(colours: Mask, mask: Mask) -> Mask:
    foreground = (cv2.GC_FGD, cv2.GC_PR_FGD)
    # GrabCut fails without pixels of both kinds to learn from, and clicks can use up either.
    if MIN_AREA <= np.isin(mask, foreground).sum() <= mask.size - MIN_AREA:
        cv2.setRNGSeed(0)
        models = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.grabCut(colours, mask, (0, 0, 0, 0), *models, ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return cv2.medianBlur(np.isin(mask, foreground).astype(np.uint8), 5)
