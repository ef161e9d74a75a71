"""An outline from a rough box and a few clicks, by GrabCut (Rother, Kolmogorov and Blake 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon

from annotations.geometry.repair import Outline, repair, untangle
from annotations.imaging.picture import Picture
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# The work is done on a small copy of the box and its margin, so the image's size does not matter.
WORKING_SIZE = 224
MARGIN = 0.15
ITERATIONS = 4
MIN_BOX = 12
MAX_CORNERS = 40
# In working pixels. A click claims a dot, and within its reach whatever has nearly its colour.
CLICK_DOT, CLICK_REACH, CLICK_TOLERANCE = 5, 24, (9, 4, 4)
MIN_AREA = 40

Mask: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Click:
    x: float
    y: float
    inside: bool


def find_outline(picture: Picture, box: Sequence[float], clicks: Sequence[Click] = ()) -> Outline:
    """`box` is two opposite corners. An inside click beyond it widens it."""
    limits = np.array([picture.width, picture.height])
    held = np.clip([box[:2], box[2:], *((c.x, c.y) for c in clicks if c.inside)], 0, limits)
    low, high = held.min(axis=0), held.max(axis=0)
    margin = MARGIN * (high - low).max()
    if (high - low).min() < max(MIN_BOX, margin / 4):
        raise Refusal(_("The box is too small or too thin. Drag it around the whole area, on the image."))
    corner = np.maximum(low - margin, 0).astype(int)
    span = np.minimum(high + margin, limits).astype(int) - corner
    shape = np.round(span * WORKING_SIZE / span.max()).astype(int)
    scale = shape / span

    (left, top), (width, height) = corner.tolist(), span.tolist()
    pixels = picture.read(left, top, width, height, tuple(shape.tolist()))
    colours = cv2.cvtColor(cv2.GaussianBlur(pixels, (0, 0), 1), cv2.COLOR_RGB2Lab)
    spots = (((np.array([c.x, c.y]) - corner) * scale, c.inside) for c in clicks)
    near = [Click(x, y, inside) for (x, y), inside in spots if 0 <= x < shape[0] and 0 <= y < shape[1]]
    mask = _first_guess(colours, (low - corner) * scale, (high - corner) * scale, near)
    found = _polygons(_cut(colours, mask), near)
    if found.is_empty:
        raise Refusal(
            _("Nothing in the box stands out from its surroundings. Click inside the area you mean.")
        )
    placed = shapely.transform(_few_corners(found), lambda xy: np.round((xy + 0.5) / scale + corner, 2))
    return repair(placed, picture.width, picture.height)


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


def _polygons(mask: Mask, clicks: list[Click]) -> MultiPolygon:
    """The largest part, and any that were clicked. Glints are filled in; a clicked hole stays."""
    inside, outside = (
        shapely.MultiPoint([(click.x, click.y) for click in clicks if click.inside is wanted])
        for wanted in (True, False)
    )
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parts: list[Outline] = []
    holes: list[Outline] = []
    for index, contour in enumerate(contours):
        if cv2.contourArea(contour) >= MIN_AREA:
            is_hole = hierarchy[0, index, 3] >= 0
            (holes if is_hole else parts).append(untangle(Polygon(contour[:, 0])))
    clicked = [part for part in parts if shapely.dwithin(part, inside, 1)]
    kept = shapely.union_all(clicked + sorted(parts, key=lambda part: part.area)[-1:])
    kept -= shapely.union_all([hole for hole in holes if hole.intersects(outside)])
    return MultiPolygon([part for part in shapely.get_parts(kept) if part.area >= MIN_AREA])


def _few_corners(found: MultiPolygon) -> Outline:
    for tolerance in np.geomspace(1, 16, 13):
        simple = found.simplify(tolerance)
        if shapely.count_coordinates(simple) <= MAX_CORNERS:
            break
    return simple
