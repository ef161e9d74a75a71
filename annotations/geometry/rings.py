"""A shape's outlines, for a viewer that only draws them."""

import shapely
from shapely.geometry.base import BaseGeometry

Ring = list[list[float]]


def rings_of(shape: BaseGeometry) -> list[Ring]:
    return [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(shapely.get_parts(shape))]
