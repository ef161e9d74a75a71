"""The architecture of the epithelium: its surface, its thickness and its rete ridges."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import LineString, Polygon

from .fields import Field, Shape, pixel_grid

# Tissue runs on past the frame, so that it still reaches both sides when the ridges lean.
OVERHANG = 200


@dataclass(frozen=True)
class Architecture:
    outline: Polygon
    border: LineString
    inside: Field  # 1 in the epithelium, else 0
    depth: Field  # pixels below the surface
    to_border: Field  # pixels to the basal border, from either side
    level: Field  # 0 at the basal border, 1 at the surface


def build_architecture(rng: Generator, shape: Shape, severity: float) -> Architecture:
    height, width = shape
    x = np.arange(-OVERHANG, width + OVERHANG, dtype=np.float64)
    lie = rng.uniform(-0.05, 0.05) * height * (2 * x / width - 1) + 0.02 * height * _wave(rng, x, 900)
    surface = height * rng.uniform(0.09, 0.12) + lie + 5 * _wave(rng, x, 260) + 1.5 * _wave(rng, x, 90)
    plate = height * rng.uniform(0.41, 0.48) + lie + 14 * _wave(rng, x, 420)

    frame = shapely.box(0, 0, width - 1, height - 1)
    sky = [(x[-1] + OVERHANG, -OVERHANG), (x[0] - OVERHANG, -OVERHANG)]
    body = Polygon([*_rete_ridges(rng, x, plate, height, severity), *sky])
    body = _largest(shapely.make_valid(body) & frame)
    air = Polygon([*zip(x[::8], surface[::8], strict=True), *sky])
    border = _lower_edge(body, width)

    surface = surface[OVERHANG:-OVERHANG].astype(np.float32)
    depth = pixel_grid(shape)[1] - surface
    inside = np.zeros(shape, np.uint8)
    cv2.fillPoly(inside, [np.rint(body.exterior.coords).astype(np.int32)], 1)
    off_border = np.ones(shape, np.uint8)
    cv2.polylines(off_border, [np.rint(border.coords).astype(np.int32)], False, 0)
    to_border = cv2.distanceTransform(off_border, cv2.DIST_L2, 5)
    level = to_border / (to_border + np.maximum(depth, 1))
    return Architecture(_largest(body - air), border, inside * (depth > 0), depth, to_border, level)


def _wave(rng: Generator, x: Field, length: float) -> Field:
    return np.sin(2 * np.pi * x / (length * rng.uniform(0.7, 1.4)) + rng.uniform(0, 2 * np.pi))


def _rete_ridges(rng: Generator, x: Field, plate: Field, height: int, severity: float) -> Field:
    """The basal border as one meander. Ridges taper in health; in dysplasia they swell into drops."""
    spacing, reach = rng.uniform(190, 260), rng.uniform(0.16, 0.24) + 0.09 * severity
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    dip = (1 - np.cos(turn)) / 2
    dip = 0.7 * dip**0.8 + 0.3 * dip**4  # keeps both papillae and swollen tips round, not square
    ridges = []
    left, top = x[0] - rng.uniform(0, spacing), 0.0
    while left < x[-1]:
        drop = np.clip(severity + rng.normal(0, 0.15), 0, 1)
        pitch, next_top = spacing * rng.uniform(0.7, 1.35), rng.normal(0, 0.022 * height)
        length = min(height * reach * rng.uniform(0.6, 1.3), 1.5 * pitch)
        swelling = (0.2 + 0.6 * drop) * np.sin(2 * turn) - (0.25 + 0.45 * drop) * np.sin(turn)
        across = left + pitch * (turn + swelling) / (2 * np.pi)
        down = np.interp(across, x, plate) + top + (next_top - top) * turn / (2 * np.pi) + length * dip
        ridges.append(np.column_stack([across, down]))
        left, top = left + pitch, next_top
    across, down = np.vstack(ridges).T
    # Shearing one axis at a time bends the ridges without ever making them cross.
    across = across + rng.normal(0, 0.12) * (down - height / 2) + 9 * _wave(rng, down + 0.8 * across, 330)
    down = down + 2.5 * _wave(rng, across, 85)
    across = across + 2.5 * _wave(rng, down, 95)
    return np.column_stack([across, np.minimum(down, 0.95 * height)])


def _largest(geometry: shapely.Geometry) -> Polygon:
    return max(shapely.get_parts(geometry), key=lambda part: part.area)


def _lower_edge(body: Polygon, width: int) -> LineString:
    """The part of the outline that runs under the body from the left side to the right."""
    ring = np.array(shapely.orient_polygons(body, exterior_cw=True).exterior.coords)[:-1]
    ring = np.roll(ring, -int(np.argmin(ring[:, 0] + ring[:, 1])), axis=0)
    end = int(np.argmax(ring[:, 0] >= width - 1))
    start = int(np.flatnonzero(ring[:end, 0] <= 0)[-1])
    return LineString(ring[start : end + 1])
