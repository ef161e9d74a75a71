from itertools import pairwise

from classifier.plans.windows import Window, grid_windows


def test_a_small_field_gives_two_centred_tiles():
    assert grid_windows(450, 250, 224) == [Window(0, 13, 224, 224), Window(225, 13, 224, 224)]


def test_tiles_come_row_by_row():
    assert [(w.x, w.y) for w in grid_windows(20, 20, 10)] == [(0, 0), (10, 0), (0, 10), (10, 10)]


def test_an_image_smaller_than_a_tile_has_none():
    assert grid_windows(450, 250, 256) == []


def test_tiles_are_centred_inside_the_image_and_never_overlap():
    for width in range(17, 300):
        starts = [window.x for window in grid_windows(width, 17, 17)]
        assert len(starts) == width // 17
        assert 0 <= starts[0] <= width - (starts[-1] + 17) <= starts[0] + 1
        assert all(right - left >= 17 for left, right in pairwise(starts))
