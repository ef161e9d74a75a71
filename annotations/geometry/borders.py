"""The lines where two labels meet, such as the basal border, and the row of cutouts along them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely import LineString, Polygon

from annotations.geometry.border_cutouts import MAX_CUTOUTS, Points, Row, Side, border_cutouts
from annotations.geometry.repair import Outline

# As shares of a cutout's side: the widest gap that is bridged, the thinnest strip that counts as tissue,
# the shortest border, and the step at which an outline is examined.
GAP, SLIVER, SHORTEST, STEP = 1 / 8, 1 / 8, 1 / 2, 1 / 32
CUTOUTS_AT_ONCE = 100  # a longer line is laid in stretches, which keeps within the border tool's limits


def borders_between(first: Outline, second: Outline, size: int) -> list[Points]:
    """Longest first, each with `first` on `Side.LEFT`. A closed one ends on its first point."""
    if first.is_empty or second.is_empty:
        return []
    # An island may be drawn on top of `first`, without a hole for it.
    islands = [part for part in shapely.get_parts(second) if _lies_on(part, first)]
    outer = first.difference(shapely.union_all(islands)) if islands else first
    radius = size * SLIVER / 2
    beyond = second.difference(outer).buffer(-radius, quad_segs=2).buffer(radius, join_style="mitre")
    shapely.prepare(beyond)
    # With y pointing down, a clockwise ring has its inside on the left.
    parts = shapely.get_parts(shapely.orient_polygons(outer, exterior_cw=True))
    lines = [line for ring in shapely.get_rings(parts) for line in _facing(ring, beyond, size)]
    kept = sorted((one for one in lines if one.length >= size * SHORTEST), key=lambda one: -one.length)
    return [shapely.get_coordinates(line.simplify(0.01)) for line in kept]


def cutouts_along(borders: Sequence[ArrayLike], row: Row, width: int, height: int) -> list[Polygon]:
    """Mostly on the left of each line. More than `MAX_CUTOUTS` are thinned evenly to that many."""
    size = row.size
    if size > min(width, height):
        return []
    cutouts: list[Polygon] = []
    taken: dict[tuple[int, int], list[tuple[int, float, float]]] = defaultdict(list)
    for number, border in enumerate(borders):
        for stretch in _stretches(np.asarray(border, float).reshape(-1, 2), row):
            for cutout in border_cutouts(stretch, Side.LEFT, row, width, height):
                x, y = cutout.bounds[:2]
                column, line = int(x // size), int(y // size)
                near = product(range(column - 1, column + 2), range(line - 1, line + 2))
                # Those of one line may overlap as far as its spacing says.
                if all(
                    max(abs(x - left), abs(y - top)) >= size * (row.spacing / 100 if of == number else 1)
                    for cell in near
                    for of, left, top in taken.get(cell, ())
                ):
                    taken[column, line].append((number, x, y))
                    cutouts.append(cutout)
    count = min(len(cutouts), MAX_CUTOUTS)
    return [cutouts[index] for index in np.linspace(0, len(cutouts) - 1, count).round().astype(int)]


def _lies_on(part: Polygon, other: Outline) -> bool:
    return other.intersects(part) and other.intersection(part).area > part.area / 2


def _facing(ring: shapely.LinearRing, beyond: Outline, size: int) -> Iterator[LineString]:
    """The stretches of a ring that look out on `beyond`. Along glass or the image's edge, none does."""
    points = shapely.get_coordinates(shapely.remove_repeated_points(ring).segmentize(size * STEP))
    steps = np.diff(points, axis=0)
    lengths = np.hypot(*steps.T)
    middles, outwards = points[:-1] + steps / 2, steps[:, ::-1] * (-1, 1) / lengths[:, None]
    faces = np.zeros(len(steps), bool)
    for reach in np.linspace(0.1, 1, 4) * size * GAP:
        faces |= shapely.contains_xy(beyond, *(middles + outwards * reach).T)
    if not faces.any():
        return
    points, faces, lengths = _from(int(faces.argmax()), points, faces, lengths)
    for start, stop in _runs(~faces):
        faces[start:stop] = lengths[start:stop].sum() < size * GAP
    # Starting outside any stretch, none is cut in two by the ring's own ends.
    points, faces, lengths = _from(int(faces.argmin()), points, faces, lengths)
    for start, stop in _runs(faces):
        yield LineString(points[start : stop + 1])


def _from(side: int, points: Points, *of_sides: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The same ring, and what is known of its sides, starting at another side."""
    return np.vstack([points[side:-1], points[: side + 1]]), *(np.roll(one, -side) for one in of_sides)


def _runs(values: NDArray[np.bool_]) -> list[list[int]]:
    return np.flatnonzero(np.diff(values, prepend=False, append=False)).reshape(-1, 2).tolist()


def _stretches(line: Points, row: Row) -> Iterator[Points]:
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    if along[-1] <= row.size / 4:
        return
    count = math.ceil(along[-1] / (CUTOUTS_AT_ONCE * row.size * row.spacing / 100))
    for start, stop in pairwise(np.linspace(0, along[-1], count + 1)):
        places = np.concatenate([[start], along[(start < along) & (along < stop)], [stop]])
        yield np.column_stack([np.interp(places, along, axis) for axis in line.T])
