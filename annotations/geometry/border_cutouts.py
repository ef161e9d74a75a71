"""A row of cutouts along a traced basal border."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from shapely import Polygon, box

from annotations.geometry.cutouts import require_fit
from annotations.geometry.repair import require_positions
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

MAX_CUTOUTS = 500
MAX_STATIONS = 20_000
# As shares of a cutout's side. A hand's tremor should not swing the row about, but a rete ridge should.
SMOOTHING, STEP_PAST_A_MISFIT = 1 / 8, 1 / 16
# A grid over the unit square, on which a cutout's share of epithelium is measured.
PROBES = (np.indices((12, 12)).reshape(2, -1).T + 0.5) / 12

Points: TypeAlias = NDArray[np.float64]


class Side(StrEnum):
    """Of the line as it is seen on the screen, going from its first point to its last."""

    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Row:
    size: int
    spacing: int = 100  # from one cutout to the next, in percent of the size: at 100 they touch
    depth: int = 75  # the percentage of a cutout that lies on the epithelial side


class Border:
    """A traced line as close, evenly spaced stations, each with its direction towards one side."""

    def __init__(self, line: ArrayLike, side: Side, size: int) -> None:
        traced = np.asarray(line, dtype=float).reshape(-1, 2)
        require_positions(traced)
        along = np.append(0, np.cumsum(np.hypot(*np.diff(traced, axis=0).T)))
        if along[-1] < size / 4:
            raise Refusal(_("The line is too short. Trace more of the border."))
        self.step = max(1, along[-1] / MAX_STATIONS)
        distances = np.arange(0, along[-1], self.step)
        self.stations = np.column_stack([np.interp(distances, along, axis) for axis in traced.T])
        sigma = max(1, size * SMOOTHING / self.step)
        dx, dy = gaussian_filter1d(np.gradient(self.stations, axis=0), sigma, axis=0).T
        heading = np.arctan2(dy, dx) + (np.pi / 2 if side is Side.RIGHT else -np.pi / 2)
        self.normals = np.column_stack([np.cos(heading), np.sin(heading)])
        self._nearest = KDTree(self.stations)

    def share_inside(self, corner: Points, size: int) -> float:
        """How much of a square lies on the chosen side."""
        probes = corner + PROBES * size
        nearest = self._nearest.query(probes)[1]
        return float(np.mean(np.sum((probes - self.stations[nearest]) * self.normals[nearest], axis=1) > 0))


def border_cutouts(line: ArrayLike, side: Side, row: Row, width: int, height: int) -> list[Polygon]:
    """Squares inside the image, in the order of the line. Each holds the border and lies mostly on `side`.

    Where no such square exists, as in a ridge much thinner than a cutout, the row has a gap.
    """
    size = row.size
    require_fit(size, width, height)
    border = Border(line, side, size)
    centres = border.stations + border.normals * size * _offsets(border.normals, row.depth / 100)[:, None]
    corners = np.clip(np.round(centres - size / 2), 0, [width - size, height - size])
    free = ((corners <= border.stations) & (border.stations <= corners + size)).all(axis=1)
    # Nothing is known of the tissue past the line's ends, so cutouts keep back from them.
    margin = min(int(size / 3 / border.step), (len(free) - 1) // 2)
    free[:margin] = free[len(free) - margin :] = False

    cutouts: list[Polygon] = []
    while free.any():
        index = int(free.argmax())
        corner = corners[index]
        if border.share_inside(corner, size) > 0.5:
            cutouts.append(box(*corner, *corner + size))
            # Squares are upright, so on a slope they are spaced along whichever axis parts them first.
            free &= np.abs(corners - corner).max(axis=1) >= size * row.spacing / 100
        free[: index + 1 + int(size * STEP_PAST_A_MISFIT / border.step)] = False
        if len(cutouts) > MAX_CUTOUTS:
            raise Refusal(
                _("That makes over %(limit)d cutouts. Trace less at a time, or space them more.")
                % {"limit": MAX_CUTOUTS}
            )
    return cutouts


def _offsets(normals: Points, share: float) -> Points:
    """How far from a straight border an upright unit square's centre is when `share` of it lies beyond."""
    narrow, wide = np.sort(np.abs(normals), axis=1).T
    cuts_off_a_corner = 1 - share < narrow / (2 * wide)
    by_corner = (wide + narrow) / 2 - np.sqrt(2 * wide * narrow * (1 - share))
    return np.where(cuts_off_a_corner, by_corner, (share - 0.5) * wide)
