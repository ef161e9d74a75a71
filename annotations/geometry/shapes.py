"""The figures that drawing tools describe, as polygons. Angles are in degrees, clockwise on the screen."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon, affinity

from annotations.geometry.repair import require_few_corners, require_positions
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Enough to keep an ellipse's area within 0.05%.
ELLIPSE_CORNERS = 128
STEPS_ALONG_A_CURVE = 8


def polygon(points: Any) -> Polygon:
    return Polygon(_corners(points))


def rectangle(x1: float, y1: float, x2: float, y2: float, angle: float = 0) -> Polygon:
    """From two opposite corners in any order, turned about its centre."""
    require_positions(np.array([[x1, y1], [x2, y2]], dtype=float))
    upright = shapely.box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
    return affinity.rotate(upright, angle) if angle else upright


def ellipse(x: float, y: float, radius_x: float, radius_y: float, angle: float = 0) -> Polygon:
    turns = np.linspace(0, 2 * np.pi, ELLIPSE_CORNERS, endpoint=False)
    upright = polygon(np.column_stack([x + radius_x * np.cos(turns), y + radius_y * np.sin(turns)]))
    return affinity.rotate(upright, angle) if angle else upright


def closed_spline(points: Any) -> Polygon:
    """The closed Catmull-Rom curve through the points."""
    corners = _corners(points)
    before, start, end, after = (np.roll(corners, shift, axis=0)[:, None] for shift in (1, 0, -1, -2))
    t = np.linspace(0, 1, STEPS_ALONG_A_CURVE, endpoint=False)[:, None]
    curve = start + 0.5 * (
        (end - before) * t
        + (2 * before - 5 * start + 4 * end - after) * t**2
        + (3 * start - before - 3 * end + after) * t**3
    )
    return Polygon(curve.reshape(-1, 2))


def _corners(points: Any) -> NDArray[np.float64]:
    require_few_corners(len(points))
    corners = np.asarray(points, dtype=float)
    if len(corners) < 3:
        raise Refusal(_("The shape has fewer than three corners."))
    require_positions(corners)
    return corners[:, :2]
