"""The patches that a polygon gives. Training and the workspace's preview both take them from here."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from annotations.geometry.repair import Outline
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_PLACES = 200_000


@dataclass(frozen=True)
class PatchRule:
    size: int
    stride: int  # from one patch to the next, in percent of the size
    share: int  # more than this percentage of a patch must lie in the polygon; at 100, all of it


def patch_corners(outline: Outline, rule: PatchRule, width: int, height: int) -> list[tuple[int, int]]:
    """The top left corner of each patch, row by row, on a grid that is centred on the polygon."""
    size = rule.size
    left, top, right, bottom = outline.bounds
    columns, rows = _starts(left, right, width, rule), _starts(top, bottom, height, rule)
    if len(columns) * len(rows) > MAX_PLACES:
        raise Refusal(
            _("A region spans over %(limit)s patches. Choose a larger patch size or stride.")
            % {"limit": f"{MAX_PLACES:,}"}
        )
    x, y = (axis.ravel() for axis in np.meshgrid(columns, rows))
    squares = shapely.box(x, y, x + size, y + size)
    shapely.prepare(outline)
    taken = shapely.covers(outline, squares)
    # Only the squares on the rim need the slow, exact area.
    rim = shapely.intersects(outline, squares) & ~taken
    taken[rim] = shapely.area(shapely.intersection(squares[rim], outline)) * 100 > rule.share * size**2
    return list(zip(x[taken].tolist(), y[taken].tolist(), strict=True))


def _starts(low: float, high: float, limit: int, rule: PatchRule) -> NDArray[np.int64]:
    """As many patches as the span can hold, the outer ones overhanging by what the share allows."""
    step = max(1, round(rule.size * rule.stride / 100))
    overhang = max(0, rule.size * (100 - rule.share) / 100 - 1)
    room = min(high + overhang, limit) - max(low - overhang, 0) - rule.size
    if room < 0:
        return np.array([], dtype=np.int64)
    # A patch that overhangs on both axes must still pass, so each axis spends only a part of the allowance.
    steps = int(max(0, min(room, high - low - rule.size + overhang)) // step)
    reach = steps * step + rule.size
    first = min(max(round((low + high - reach) / 2), 0), limit - reach)
    return first + step * np.arange(steps + 1)
