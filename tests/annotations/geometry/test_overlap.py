import numpy as np
import pytest
import shapely
from shapely import Point, Polygon, box

from annotations.geometry.overlap import Overlap, majority, overlap


def test_half_overlapping_squares():
    assert overlap(box(0, 0, 2, 2), box(1, 0, 3, 2)) == Overlap(dice=0.5, iou=1 / 3)


def test_nothing_against_something_is_zero_and_against_nothing_is_undefined():
    assert overlap(Polygon(), box(0, 0, 1, 1)) == Overlap(0, 0)
    assert overlap(Polygon(), Polygon()) is None


def test_a_tie_is_no_majority():
    assert majority([box(0, 0, 9, 9), Polygon()]) == []


@pytest.mark.parametrize("seed", range(20))
def test_the_majority_is_where_most_outlines_hold_the_point(seed):
    random = np.random.default_rng(seed)
    outlines = [
        Point(random.uniform(300, 700, 2)).buffer(random.uniform(150, 300))
        - Point(500, 500).buffer(30 * hole)
        for hole in random.integers(0, 3, random.integers(2, 7))
    ]
    points = shapely.points(random.uniform(0, 1000, (500, 2)))
    votes = np.sum([shapely.contains(outline, points) for outline in outlines], axis=0)
    agreed = shapely.union_all(majority(outlines))
    assert np.array_equal(shapely.contains(agreed, points), 2 * votes > len(outlines))
