"""Count how often outlines cross. Untangling or joining them costs by the crossing, not by the corner."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_CROSSINGS = 10_000
# Pairs of sides whose boxes overlap: even finding that they do not cross takes time.
MAX_CLOSE_PAIRS = 20_000_000
PAIRS_AT_ONCE = 200_000


class Tangled(Refusal):
    def __init__(self) -> None:
        super().__init__(
            _("The outline is too tangled to repair; the limit is %(limit)s crossings. Draw it again.")
            % {"limit": f"{MAX_CROSSINGS:,}"}
        )


def is_sound(outline: shapely.Geometry) -> bool:
    """Whether it is valid. Refused where finding out would take minutes."""
    if shapely.get_num_coordinates(outline) ** 2 > MAX_CLOSE_PAIRS:
        ends = _sides(outline)[0]
        if min(_overlaps(ends[..., axis]) for axis in (0, 1)) > MAX_CLOSE_PAIRS:
            _runs(shapely.linestrings(ends))
    return bool(outline.is_valid)


def count_crossings(outlines: Any) -> int:
    """Of one outline or several. It stops, with a refusal, as soon as there are too many."""
    ends, rings = _sides(outlines)
    sides = shapely.linestrings(ends)
    tree, count, done = shapely.STRtree(sides), 0, 0
    for stop in _runs(sides):
        one, other = tree.query(sides[done:stop], "intersects")
        one, done = one + done, stop
        # A side always meets the next, and the last meets the first.
        follows = (ends[one, 1] == ends[other, 0]).all(1) | (ends[one, 0] == ends[other, 1]).all(1)
        count += int(((one < other) & ~(follows & (rings[one] == rings[other]))).sum())
        if count > MAX_CROSSINGS:
            raise Tangled
    return count


def _sides(outlines: Any) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Each side's two ends, and the number of its ring."""
    points, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(outlines)), return_index=True)
    is_side = (rings[:-1] == rings[1:]) & (points[:-1] != points[1:]).any(1)
    return np.stack([points[:-1], points[1:]], axis=1)[is_side], rings[1:][is_side]


def _overlaps(spans: NDArray[np.float64]) -> int:
    """How many pairs of spans overlap along one axis."""
    starts = np.sort(spans.min(1))
    return int(np.searchsorted(starts, spans.max(1), "right").sum()) - len(spans) * (len(spans) + 1) // 2


def _runs(sides: NDArray[Any]) -> list[int]:
    """Where to cut `sides` into runs that each have a small share of the close pairs, if not too many."""
    tree, step = shapely.STRtree(sides), max(20, PAIRS_AT_ONCE // max(1, len(sides)))
    stops, total, in_run = [], 0, 0
    for start in range(0, len(sides), step):
        pairs = tree.query(sides[start : start + step]).shape[1]
        total, in_run = total + pairs, in_run + pairs
        if total > 2 * MAX_CLOSE_PAIRS:
            raise Tangled
        if in_run > PAIRS_AT_ONCE // 4:
            stops.append(start + step)
            in_run = 0
    return [*stops, len(sides)]
