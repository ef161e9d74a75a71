"""What the user tells the outline assist, and how a mask that answers it becomes a polygon."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon

from annotations.geometry.repair import Outline, repair, untangle
from annotations.imaging.picture import Box
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MIN_AREA = 40  # in the mask's pixels
MIN_BOX, THINNEST_BOX = 12, 0.0375  # in the picture's pixels, and of the box's longer side
CORNERS, CORNERS_PER_FURTHER_RING = 40, 20

Mask: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Click:
    x: float
    y: float
    inside: bool


def marked_corners(box: Sequence[float] | None, clicks: Sequence[Click], width: int, height: int) -> Mask:
    """The top left and bottom right of the box and the inside clicks, held within the picture."""
    marks = [(click.x, click.y) for click in clicks if click.inside]
    if box:
        marks += [(box[0], box[1]), (box[2], box[3])]
    elif not marks:
        raise Refusal(_("Click inside the area that you want to outline, or drag a box around it."))
    held = np.clip(marks, 0, (width, height))
    span = np.ptp(held, axis=0)
    if box and span.min() < max(MIN_BOX, THINNEST_BOX * span.max()):
        raise Refusal(_("The box is too small or too thin. Drag it around the whole area, on the image."))
    return np.array([held.min(axis=0), held.max(axis=0)])


def clicks_on(mask: Mask, window: Box, clicks: Sequence[Click]) -> list[Click]:
    """Those that fall in the window, in the pixels of a mask that covers it."""
    (left, top, width, height), (rows, columns) = window, mask.shape[:2]
    moved = (Click((c.x - left) * columns / width, (c.y - top) * rows / height, c.inside) for c in clicks)
    return [click for click in moved if 0 <= click.x < columns and 0 <= click.y < rows]


def clean_outline(
    mask: Mask, window: Box, clicks: Sequence[Click], *, boxed: bool, least_hole: float = 1
) -> Outline | None:
    """The parts that were clicked, with few corners, in the picture's pixels. None if nothing is left.

    A box stands for the largest part, and so do clicks that all miss.
    A hole stays if it was clicked, or takes `least_hole` of its part. Others are glints, and are filled in.
    """
    near = clicks_on(mask, window, clicks)
    found = _parts(mask.astype(np.uint8), near, boxed, least_hole)
    if found.is_empty:
        return None
    left, top, width, height = window
    scale = np.array([width, height]) / mask.shape[::-1]
    placed = shapely.transform(_few_corners(found), lambda xy: np.round((xy + 0.5) * scale + (left, top), 2))
    return repair(placed, left + width, top + height)


def _parts(mask: Mask, clicks: list[Click], boxed: bool, least_hole: float) -> MultiPolygon:
    inside, outside = (
        shapely.MultiPoint([(click.x - 0.5, click.y - 0.5) for click in clicks if click.inside is wanted])
        for wanted in (True, False)
    )
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = {
        index: untangle(Polygon(contour[:, 0]))
        for index, contour in enumerate(contours)
        if cv2.contourArea(contour) >= MIN_AREA
    }
    parts = {index: ring for index, ring in rings.items() if hierarchy[0, index, 3] < 0}
    for index, hole in rings.items():
        around = hierarchy[0, index, 3]
        if around in parts and (hole.intersects(outside) or hole.area > least_hole * rings[around].area):
            parts[around] -= hole
    clicked = [part for part in parts.values() if shapely.dwithin(part, inside, 1)]
    largest = sorted(parts.values(), key=lambda part: part.area)[-1:]
    kept = shapely.union_all(clicked + largest if boxed or not clicked else clicked)
    return MultiPolygon([part for part in shapely.get_parts(kept) if part.area >= MIN_AREA])


def _few_corners(found: MultiPolygon) -> Outline:
    rings = len(shapely.get_rings(shapely.get_parts(found)))
    for tolerance in np.geomspace(1, 16, 13):
        simple = found.simplify(tolerance)
        if shapely.count_coordinates(simple) <= CORNERS + CORNERS_PER_FURTHER_RING * (rings - 1):
            break
    return simple
