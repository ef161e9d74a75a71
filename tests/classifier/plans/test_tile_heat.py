import io

import numpy as np
import pytest

from classifier.plans.heat import STOPS, evidence_for, pack, unpack
from classifier.plans.tile_heat import TileHeat, paint_tiles
from classifier.plans.windows import Window


def grid(rows, columns, value=-1.0):
    return np.full((rows, columns), value, np.float32)


@pytest.mark.parametrize("grades", [(), (5,)])
def test_a_slide_is_stored_in_two_bytes_a_value_whatever_its_glass(grades):
    evidence = np.full((1100, 600, *grades), np.nan, np.float32)
    evidence[300:550, 100:300] = np.random.default_rng(0).normal(size=(250, 200, *grades))
    stored = pack(evidence)
    assert len(stored) < 2.1 * np.isfinite(evidence).sum()
    np.testing.assert_allclose(unpack(memoryview(stored)), evidence, atol=1e-4)


@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_map_without_tissue_or_heat_comes_back(value):
    np.testing.assert_array_equal(unpack(pack(grid(40, 40, value))), grid(40, 40, value))


def test_a_large_map_of_the_first_version_still_opens():
    np.save(stored := io.BytesIO(), grid(50, 60, 0.123))
    np.testing.assert_array_equal(unpack(stored.getvalue()), grid(50, 60, 0.123))


def test_grades_give_log_odds_on_tissue_only():
    logits = np.log(np.array([[[0.2, 0.3, 0.5], [np.nan] * 3]], np.float32))
    np.testing.assert_allclose(evidence_for(logits, [False, True, True]), [[np.log(4), np.nan]], rtol=1e-6)


def test_colours_reach_further_below_zero_than_above():
    [pixels] = paint_tiles(np.array([[-12, -6, 0, 2, 4, 50, np.nan]], np.float32))
    assert ["#" + one[:3].tobytes().hex() for one in pixels[:6]] == [*STOPS, STOPS[-1]]
    assert pixels[:, 3].tolist() == [255] * 6 + [0]


def test_neighbours_make_one_place_and_places_are_ranked():
    values = grid(12, 12, np.nan)
    values[:, :8] = -3 - np.arange(12)[:, None] / 10 - np.arange(8) / 100
    values[2, 2:5], values[3, 5], values[4, 5] = (4, 6, 3.5), 5, 2
    values[9, 1], values[9, 6] = 0.75, -0.5
    places = TileHeat(0, 0, 100, values).places(count=3)
    assert [tuple(vars(one).values()) for one in places] == [
        (300, 200, 100, 6, "for", 5),
        (100, 900, 100, 0.75, "weak", 1),
        (600, 900, 100, -0.5, "against", 1),
    ]


def test_a_box_shows_nothing_of_the_tiles_outside_it():
    values = grid(4, 4)
    values[0, 0], values[2, 3] = 9, 2
    tiles = TileHeat.over(Window(0, 0, 400, 400), values).within(Window(190, 140, 210, 200))
    assert tiles.runs() == [(1, 2, [-1, -1]), (2, 2, [-1, 2])]
    assert [(one.x, one.y, one.contribution) for one in tiles.places()] == [(110, 60, 2)]


def test_the_picture_has_sharp_tiles_and_is_clear_past_the_grid():
    pixels = TileHeat(0, 0, 10, np.array([[1, np.nan], [-2, 3]], np.float32)).raster(25, 22, 1536)
    expected = grid(22, 25, np.nan)
    expected[:10, :10], expected[10:20, :10], expected[10:20, 10:20] = 1, -2, 3
    np.testing.assert_array_equal(pixels, expected)


def test_one_hot_tile_outlives_shrinking():
    values = grid(1200, 1200)
    values[601, 307] = 5
    pixels = TileHeat(0, 0, 100, values).raster(120_000, 120_000, 200)
    assert np.argwhere(pixels == 5).mean(axis=0).tolist() == [100, 51]
    assert np.unique(pixels).tolist() == [-1, 5]
