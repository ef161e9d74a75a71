import cv2
import numpy as np
import pytest
import shapely
from shapely.geometry import shape

from annotations.imaging.tissue.drawing import outline_of, overlay_png
from annotations.imaging.tissue.mask import TissueMask


@pytest.fixture
def cells():
    """A ring with an island in its hole, and a lone cell in the corner."""
    distance = np.hypot(*np.ogrid[-50:50, -90:110])
    cells = (distance < 40) & (distance > 20) | (distance < 8)
    cells[99, 199] = True
    return cells


def test_an_outline_holds_the_cells_that_are_tissue(cells):
    outline = shape(outline_of(cells, 10))
    rows, columns = np.indices(cells.shape)
    inside = shapely.contains_xy(outline, columns * 10 + 5, rows * 10 + 5)
    assert sorted(len(part.interiors) for part in outline.geoms) == [0, 0, 1]
    assert inside[99, 199]
    assert (inside != cells).sum() < 0.02 * cells.sum()


def test_an_overlay_has_the_proportions_of_the_picture_and_tints_only_tissue(cells):
    png = overlay_png(TissueMask(1995, 995, 10, cells), 100)
    opacity = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]
    assert opacity.shape == (50, 100)
    assert (opacity[25, [45, 52, 60, 80]] > 0).tolist() == [True, False, True, False]
