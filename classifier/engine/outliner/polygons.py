"""From a raster of classes to polygons with few corners, which share their edges and never overlap."""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon

from annotations.geometry.repair import MAX_VERTICES
from annotations.imaging.tissue.mask import Cells
from classifier.engine.errors import EngineError
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.rasters import Classes
from oralsite.translation import gettext as _

MAX_EDGES = 2_000_000  # between cells of different classes


def without_specks(classes: Classes, glass: Cells, least: float) -> Classes:
    """A piece of fewer than `least` cells joins the nearest larger one. Glass stays background."""
    classes = np.where(glass, 0, classes).astype(np.uint8)
    specks = np.zeros(classes.shape, bool)
    for one in range(int(classes.max()) + 1):
        specks |= _small(classes == one, least)
    if specks.any() and not specks.all():
        nearest = cv2.distanceTransformWithLabels(
            specks.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )[1]
        classes[specks] = classes[~specks][np.asarray(nearest, np.int32)[specks] - 1]
    classes[glass] = 0
    for one in range(1, int(classes.max()) + 1):
        classes[_small(classes == one, least)] = 0
    return classes


def polygons_of(
    classes: Classes, labels: int, frame: Frame, tolerance: float
) -> tuple[tuple[Polygon, ...], ...]:
    """For each label, largest first, in the image's pixels. `tolerance` is in cells."""
    if not classes.any():
        return ((),) * labels
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(_edges(classes))))
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    of_faces = classes[y, x]
    while True:
        # The background is simplified too, so that only the image's own edge stays as it is.
        simple = shapely.coverage_simplify(faces, tolerance, simplify_boundary=False)
        simple = shapely.simplify(simple[of_faces > 0], 0)
        if shapely.get_num_coordinates(simple).max() <= MAX_VERTICES:
            break
        tolerance *= 2
        if tolerance > max(classes.shape):
            raise _too_intricate()
    cell = np.array([frame.width, frame.height]) / classes.shape[::-1]
    placed = shapely.transform(simple, lambda points: (points * cell + (frame.x, frame.y)).round(2))
    found: list[list[Polygon]] = [[] for _label in range(labels)]
    for one, polygon in zip(of_faces[of_faces > 0], placed, strict=True):
        valid = polygon if polygon.is_valid else polygon.buffer(0)
        found[one - 1] += [part for part in shapely.get_parts(valid) if part.area]
    return tuple(tuple(sorted(polygons, key=lambda one: -one.area)) for polygons in found)


def _small(cells: Cells, least: float) -> Cells:
    _count, pieces, facts, _middles = cv2.connectedComponentsWithStats(cells.view(np.uint8), connectivity=4)
    return cells & (facts[:, cv2.CC_STAT_AREA] < least)[np.asarray(pieces, np.int32)]


def _edges(classes: Classes) -> NDArray[np.int64]:
    """The two ends of each cell's side that parts two classes, or lies on the raster's edge."""
    padded = np.pad(classes, 1, constant_values=255)
    upright = np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])[:, ::-1]
    level = np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])[:, ::-1]
    if len(upright) + len(level) > MAX_EDGES:
        raise _too_intricate()
    return np.vstack([upright[:, None] + [[0, 0], [0, 1]], level[:, None] + [[0, 0], [1, 0]]])


def _too_intricate() -> EngineError:
    return EngineError(
        _("The proposal for this image is too intricate to outline. Teach the outliner with images like it.")
    )
