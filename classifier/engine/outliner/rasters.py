"""Outlines and glass as rasters over a frame."""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from annotations.geometry.repair import Outline
from annotations.imaging.tissue.mask import Cells
from classifier.engine.outliner.frames import Frame
from classifier.plans.outlining import Scene

Size = tuple[int, int]  # width and height
Classes = NDArray[np.uint8]  # 0 is the background, and 1 the first label


def covered(outline: Outline, frame: Frame, size: Size) -> Cells:
    """The cells whose middles lie inside."""
    shapely.prepare(outline)
    x, y = _middles(frame, size)
    return shapely.contains_xy(outline, x, y[:, None])


def glass(scene: Scene, frame: Frame, size: Size) -> Cells:
    if scene.tissue is None:
        return np.zeros(size[::-1], bool)
    x, y = (one.astype(int) // scene.tissue.cell for one in _middles(frame, size))
    return ~scene.tissue.cells[np.ix_(y, x)]


def grown(cells: Cells, by: int) -> Cells:
    return cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8)) > 0


def _middles(frame: Frame, size: Size) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return (
        frame.x + (np.arange(size[0]) + 0.5) * frame.width / size[0],
        frame.y + (np.arange(size[1]) + 0.5) * frame.height / size[1],
    )
