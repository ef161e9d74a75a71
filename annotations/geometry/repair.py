"""Make a drawn shape valid and keep it inside its image."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import MultiPolygon, Polygon
from shapely.errors import ShapelyError
from shapely.geometry import mapping, shape

from annotations.geometry.crossings import count_crossings, is_sound
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_VERTICES = 100_000
MAX_COORDINATE = 1e8

Outline: TypeAlias = Polygon | MultiPolygon


def from_geojson(geometry: Any) -> Outline:
    try:
        with np.errstate(invalid="ignore"):
            outline = shapely.force_2d(shape(geometry))
    except (AttributeError, IndexError, KeyError, ShapelyError, TypeError, ValueError) as error:
        raise Refusal(_("A shape must be a GeoJSON polygon with at least three corners.")) from error
    if not isinstance(outline, Outline) or outline.is_empty:
        raise Refusal(_("A shape must be a GeoJSON polygon with at least three corners."))
    require_positions(shapely.get_coordinates(outline))
    return outline


def require_few_corners(count: int) -> None:
    if count > MAX_VERTICES:
        raise Refusal(
            _("The shape has %(corners)s corners; the limit is %(limit)s.")
            % {"corners": f"{count:,}", "limit": f"{MAX_VERTICES:,}"}
        )


def require_positions(points: NDArray[np.float64]) -> None:
    require_few_corners(len(points))
    if not (np.abs(points) < MAX_COORDINATE).all():
        raise Refusal(_("The shape has a corner that is not a position in pixels."))


def to_geojson(outline: Outline) -> dict[str, Any]:
    return dict(mapping(outline))


def untangle(outline: Outline, count: Callable[[Outline], int] = count_crossings) -> Outline:
    """`count` refuses an outline with too many crossings."""
    if not is_sound(outline):
        count(outline)
        outline = shapely.make_valid(outline, method="structure", keep_collapsed=False)
    if outline.area == 0:
        raise Refusal(_("The shape encloses no area."))
    return outline


def repair(outline: Outline, width: int, height: int) -> Outline:
    """Untangle crossings and cut off what lies outside the image. A sound shape comes back as it is."""
    outline = untangle(outline)
    frame = shapely.box(0, 0, width, height)
    if frame.covers(outline):
        return outline
    parts = [part for part in shapely.get_parts(outline & frame) if part.area > 0]
    if not parts:
        raise Refusal(_("The shape lies outside the image."))
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)
