"""Outline a mask along its pixels' edges, so that the area equals the count of pixels."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from annotations.geometry.repair import Outline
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


def outline_of_mask(mask: NDArray[np.bool_]) -> Outline:
    edges = np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False))
    return outline_of_runs(np.diff(edges, prepend=0), mask.shape[1], mask.shape[0])


def outline_of_runs(lengths: Any, width: int, height: int) -> Outline:
    """From lengths that alternate between outside and inside, row after row. No bitmap is made."""
    lengths = np.asarray(lengths, dtype=np.int64)
    if len(lengths) // 2 > MAX_RUNS:
        raise Refusal(
            _("The mask is too speckled to outline: it has over %(limit)s runs of pixels.")
            % {"limit": f"{MAX_RUNS:,}"}
        )
    if min(width, height) < 1 or (lengths < 0).any() or lengths.sum() > width * height:
        raise Refusal(_("The mask does not fit the size that it states."))
    edges = np.cumsum(lengths)
    top, left = np.divmod(edges[:-1:2], width)
    bottom, right = np.divmod(edges[1::2], width)
    wraps = bottom > top
    # A run is the rest of its first row, any whole rows, and the start of its last row.
    boxes = np.concatenate(
        [
            shapely.box(left, top, np.where(wraps, width, right), top + 1),
            shapely.box(0, top + 1, width, bottom)[wraps],
            shapely.box(0, bottom, right, bottom + 1)[wraps],
        ]
    )
    boxes = boxes[shapely.area(boxes) > 0]
    if not len(boxes):
        raise Refusal(_("The mask is empty."))
    return shapely.union_all(boxes).simplify(0)
