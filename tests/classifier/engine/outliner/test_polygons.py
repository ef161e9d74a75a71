import cv2
import numpy as np
import pytest
import shapely

from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.polygons import polygons_of, without_specks


@pytest.mark.parametrize("seed", range(8))
def test_ragged_classes_give_valid_polygons_that_never_overlap(seed):
    scores = cv2.GaussianBlur(np.random.default_rng(seed).random((90, 120, 4), np.float32), (0, 0), 1 + seed)
    classes = without_specks(scores.argmax(-1), np.zeros((90, 120), bool), 6)
    frame = Frame(100, 50, 1207, 903, 30, 22)
    found = polygons_of(classes, 3, frame, 2)
    every = [one for some in found for one in some]
    assert shapely.is_valid(every).all()
    assert shapely.box(*frame.bounds).covers(together := shapely.union_all(every))
    assert shapely.area(every).sum() == pytest.approx(together.area, rel=1e-5)
    for label, some in enumerate(found, start=1):
        assert shapely.area(some).sum() / (1207 * 903) == pytest.approx((classes == label).mean(), abs=0.04)


def test_a_speck_joins_what_surrounds_it_but_a_speck_of_glass_stays():
    classes, glass = np.ones((20, 20), np.uint8), np.zeros((20, 20), bool)
    classes[3, 3], classes[8, 8], glass[15, 15] = 2, 0, True
    np.testing.assert_array_equal(without_specks(classes, glass, 4), ~glass)


@pytest.mark.parametrize("size", [(2, 2), (44, 45), (33, 200), (3, 900)])
def test_tiles_cover_a_frame_once_and_windows_all_of_it(size):
    frame = Frame(7, 9, size[0] * 61 + 5, size[1] * 61 + 3, *size)
    whole = shapely.box(*frame.bounds)
    tiles = [shapely.box(*one.bounds) for one in frame.tiles()]
    assert shapely.area(tiles).sum() == whole.area
    assert shapely.union_all(tiles).equals(whole)
    assert shapely.union_all([shapely.box(*one.frame.bounds) for one in frame.windows()]).equals(whole)
