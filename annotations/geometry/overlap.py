"""How far several people's outlines agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import shapely
from shapely import Polygon

from annotations.geometry.repair import Outline

# Where outlines nearly coincide, their crossings leave slivers that nobody drew.
SLIVER_AREA = 1.0


@dataclass(frozen=True)
class Overlap:
    dice: float
    iou: float


def overlap(first: Outline, second: Outline) -> Overlap | None:
    """None where both are empty: there is nothing to agree on."""
    total = first.area + second.area
    if total == 0:
        return None
    shared = (first & second).area
    return Overlap(dice=2 * shared / total, iou=shared / (total - shared))


def differently_labelled(first: Sequence[Outline], second: Sequence[Outline]) -> float | None:
    """The share of what both outlined on which they have no label in common. Each has an outline a label."""
    both = shapely.union_all(first) & shapely.union_all(second)
    if both.area < SLIVER_AREA:
        return None
    alike = shapely.union_all([ours & theirs for ours, theirs in zip(first, second, strict=True)])
    return max(0.0, 1 - alike.area / both.area)


def majority(outlines: Sequence[Outline]) -> list[Polygon]:
    """The parts that more than half of the outlines cover. An empty outline is a vote against."""
    edges = shapely.union_all([outline.boundary for outline in outlines if not outline.is_empty])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    inner_points = shapely.point_on_surface(faces)
    votes = sum(shapely.contains(outline, inner_points).astype(int) for outline in outlines)
    agreed = shapely.union_all(faces[2 * votes > len(outlines)])
    return [part for part in shapely.get_parts(agreed) if part.area >= SLIVER_AREA]
