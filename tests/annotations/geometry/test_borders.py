from itertools import combinations

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon, box

from annotations.geometry.border_cutouts import MAX_CUTOUTS, Row, Side, border_cutouts
from annotations.geometry.borders import borders_between, cutouts_along

SIZE = 256
UPPER, LOWER = box(0, 0, 2000, 700), box(0, 700, 2000, 1500)


def share_in(outline, cutouts):
    return [(one & outline).area / one.area for one in cutouts]


@pytest.mark.parametrize(("first", "second"), [(UPPER, LOWER), (LOWER, UPPER)])
def test_the_border_is_the_shared_edge_and_its_cutouts_lie_in_the_first_label(first, second):
    (line,) = borders_between(first, second, SIZE)
    assert LineString(line).equals(LineString([(0, 700), (2000, 700)]))
    cutouts = cutouts_along([line], Row(SIZE), 2000, 1500)
    assert cutouts == border_cutouts(line, Side.LEFT, Row(SIZE), 2000, 1500)
    assert share_in(first, cutouts) == pytest.approx([0.75] * 7, abs=0.02)


@pytest.mark.parametrize(("top", "count"), [(660, 1), (720, 1), (800, 0)])
def test_outlines_may_overlap_or_leave_a_small_gap_but_not_a_tear(top, count):
    assert len(borders_between(UPPER, box(0, top, 2000, 1500), SIZE)) == count


@pytest.mark.parametrize("second", [Polygon(), box(0, 700, 2000, 715), box(0, 700, 60, 1500)])
def test_nothing_a_sliver_or_a_short_touch_gives_no_border(second):
    assert borders_between(UPPER, second, SIZE) == []
    assert cutouts_along([], Row(SIZE), 2000, 1500) == []


@pytest.mark.parametrize("with_hole", [True, False])
def test_an_island_has_a_closed_border_with_cutouts_around_it(with_hole):
    island, whole = Point(1000, 750).buffer(400), box(0, 0, 2000, 1500)
    (line,) = borders_between(whole - island if with_hole else whole, island, SIZE)
    np.testing.assert_array_equal(line[0], line[-1])
    shares = share_in(island, cutouts_along([line], Row(SIZE), 2000, 1500))
    assert len(shares) >= 6
    assert max(shares) < 0.35


def test_cutouts_of_two_borders_never_overlap():
    ridge = box(0, 600, 2000, 900)
    lines = borders_between(ridge, box(0, 0, 2000, 1500) - ridge, SIZE)
    cutouts = cutouts_along(lines, Row(SIZE), 2000, 1500)
    assert (len(lines), len(cutouts)) == (2, 7)
    assert not any((one & other).area for one, other in combinations(cutouts, 2))


def test_a_very_long_border_is_thinned_along_its_whole_length():
    cutouts = cutouts_along([[(0, 700), (300_000, 700)]], Row(SIZE), 300_000, 1500)
    assert len(cutouts) == MAX_CUTOUTS
    assert shapely.total_bounds(cutouts)[[0, 2]] == pytest.approx([0, 300_000], abs=SIZE)


def test_an_image_smaller_than_a_cutout_gets_none():
    assert cutouts_along([[(0, 100), (450, 100)]], Row(SIZE), 450, 250) == []
