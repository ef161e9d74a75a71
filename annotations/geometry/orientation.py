"""Carry an outline from a picture as it is stored to the picture as its EXIF tag turns it."""

from shapely import affinity

from annotations.geometry.repair import Outline


def swaps_sides(orientation: int) -> bool:
    return orientation >= 5


def turn_upright(outline: Outline, orientation: int, width: int, height: int) -> Outline:
    """`width` and `height` are those of the upright picture."""
    matrix = {
        1: (1, 0, 0, 1, 0, 0),
        2: (-1, 0, 0, 1, width, 0),
        3: (-1, 0, 0, -1, width, height),
        4: (1, 0, 0, -1, 0, height),
        5: (0, 1, 1, 0, 0, 0),
        6: (0, -1, 1, 0, width, 0),
        7: (0, -1, -1, 0, width, height),
        8: (0, 1, -1, 0, 0, height),
    }[orientation]
    return affinity.affine_transform(outline, matrix)
