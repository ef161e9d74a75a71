"""Outlines, glass and scores as rasters over a frame."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from annotations.geometry.repair import Outline
from annotations.imaging.tissue.mask import Cells
from classifier.engine.outliner.frames import Frame
from classifier.plans.outlining import Lesson, Scene

Size = tuple[int, int]  # width and height
Classes = NDArray[np.uint8]  # 0 is the background, and 1 the first label
Maps = NDArray[np.float32]  # rows x columns x scores; the first is that of the background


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


def drawn(lesson: Lesson, frame: Frame, size: Size, *, background: bool) -> Maps:
    """Each cell's share of each class. A cell that teaches nothing has none."""
    bare = glass(lesson.scene, frame, size)
    labels = [covered(one, frame, size) & ~bare for one in lesson.outlines]
    shares = np.stack([bare | (~np.any(labels, 0) & background), *labels], -1).astype(np.float32)
    return shares / shares.sum(-1, keepdims=True).clip(1)


def resized(maps: Maps, size: Size) -> Maps:
    how = cv2.INTER_AREA if size[0] < maps.shape[1] else cv2.INTER_CUBIC
    return _each(maps, lambda one: cv2.resize(one, size, interpolation=how))


def blurred(maps: Maps, sigma: float) -> Maps:
    return _each(maps, lambda one: cv2.GaussianBlur(one, (0, 0), sigma))


def within(cells: Cells, distance: float) -> Cells:
    """The cells that are no further than that from any of `cells`."""
    return cv2.distanceTransform((~cells).view(np.uint8), cv2.DIST_L2, 3) <= distance


def _each(maps: Maps, change: Callable[[Maps], NDArray[Any]]) -> Maps:
    """OpenCV takes only a few channels at once, and drops the axis of a single one."""
    return np.stack([change(maps[..., at]) for at in range(maps.shape[-1])], -1)


def _middles(frame: Frame, size: Size) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return (
        frame.x + (np.arange(size[0]) + 0.5) * frame.width / size[0],
        frame.y + (np.arange(size[1]) + 0.5) * frame.height / size[1],
    )
