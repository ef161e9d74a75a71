"""Outlines with as few points as a person would click."""

import numpy as np
from shapely import LineString, Polygon, get_coordinates

from .fields import Points


def trace(shape: Polygon | LineString, most_points: int) -> Points:
    """The shape's points, thinned to at most `most_points`. A polygon's first point is not repeated."""
    tolerance = 0.8
    while len(points := get_coordinates(shape.simplify(tolerance))) > most_points:
        tolerance *= 1.3
    if isinstance(shape, Polygon):
        points = points[:-1]
    return [(x, y) for x, y in np.round(points, 1).tolist()]
