"""Outline a mask along its pixels' edges, so that the area equals the count of pixels."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from annotations.geometry.repair import Outline, require_few_corners
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_MASK_PIXELS = 64_000_000
MAX_RUNS = 50_000


def require_mask_size(width: int, height: int) -> None:
    if width * height > MAX_MASK_PIXELS:
        raise Refusal(
            _("The mask is %(width)s × %(height)s px; the limit is %(limit)s pixels.")
            % {"width": f"{width:,}", "height": f"{height:,}", "limit": f"{MAX_MASK_PIXELS:,}"}
        )


def require_few_runs(lengths: int) -> None:
    """`lengths` counts the runs outside and inside."""
    if lengths // 2 > MAX_RUNS:
        raise Refusal(
            _("The mask is too speckled to outline: it has over %(limit)s runs of pixels.")
            % {"limit": f"{MAX_RUNS:,}"}
        )


def outline_of_mask(mask: NDArray[np.bool_]) -> Outline:
    edges = np.diff(mask.ravel(), prepend=False, append=False)
    require_few_runs(int(np.count_nonzero(edges)))
    return outline_of_runs(np.diff(np.flatnonzero(edges), prepend=0), mask.shape[1], mask.shape[0])


def outline_of_runs(lengths: Any, width: int, height: int) -> Outline:
    """From lengths that alternate between outside and inside, row after row. No bitmap is made."""
    require_few_runs(len(lengths))
    lengths = np.asarray(lengths, dtype=np.int64)
    if min(width, height) < 1 or (lengths < 0).any() or lengths.sum() > width * height:
        raise Refusal(_("The mask does not fit the size that it states."))
    edges, repeats = np.unique(np.cumsum(lengths)[: len(lengths) // 2 * 2], return_counts=True)
    edges = edges[repeats % 2 == 1]
    if not len(edges):
        raise Refusal(_("The mask is empty."))
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(_border(edges, width))))
    x, y = np.floor(shapely.get_coordinates(shapely.point_on_surface(faces))).astype(np.int64).T
    parts = shapely.simplify(faces[np.searchsorted(edges, y * width + x, "right") % 2 == 1], 0)
    return parts[0] if len(parts) == 1 else shapely.multipolygons(parts)


def _border(edges: NDArray[np.int64], width: int) -> NDArray[np.float64]:
    """The two ends of each straight piece between inside and outside. `edges` start and end the runs."""
    top, left = np.divmod(edges[::2], width)
    bottom, right = np.divmod(edges[1::2], width)
    wraps, zero = bottom > top, np.zeros_like(top)
    # A run is the rest of its first row, any whole rows, and the start of its last row.
    boxes = np.vstack(
        [
            np.column_stack([left, top, np.where(wraps, width, right), top + 1]),
            np.column_stack([zero, top + 1, zero + width, bottom])[wraps],
            np.column_stack([zero, bottom, right, bottom + 1])[wraps],
        ]
    )
    boxes = boxes[(boxes[:, 2:] > boxes[:, :2]).all(1)]
    upright = np.vstack([boxes[:, [0, 1, 0, 3]], boxes[:, [2, 1, 2, 3]]]).reshape(-1, 2, 2)
    # Along each line between two rows, the ends of the upright pieces pair up into the level ones.
    ends = upright.reshape(-1, 2)
    level = ends[np.lexsort(ends.T)].reshape(-1, 2, 2)
    level = level[level[:, 0, 0] < level[:, 1, 0]]
    require_few_corners(2 * len(level))
    return np.vstack([upright, level]).astype(float)
