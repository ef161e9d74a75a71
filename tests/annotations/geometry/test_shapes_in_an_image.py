"""Repair, cutouts and patches, for any shape that a hand might draw."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from shapely import Polygon, box

from annotations.geometry.cutouts import as_cutout, cutout_at
from annotations.geometry.patches import PatchRule, patch_corners
from annotations.geometry.repair import from_geojson, repair, to_geojson
from oralsite.refusal import Refusal

WIDTH, HEIGHT = 400, 300
FRAME = box(0, 0, WIDTH, HEIGHT)

seeded = settings(derandomize=True, deadline=None, max_examples=150)
coordinates = st.integers(-10_000, 50_000).map(lambda hundredths: hundredths / 100)
scribbles = st.lists(st.tuples(coordinates, coordinates), min_size=4, max_size=12).map(Polygon)
rules = st.builds(PatchRule, st.integers(16, 128), st.integers(30, 200), st.integers(50, 100))


def repaired(scribble):
    try:
        return repair(scribble, WIDTH, HEIGHT)
    except Refusal:
        return None


@seeded
@given(scribbles)
def test_repair_gives_a_valid_shape_in_the_image_that_saving_again_leaves_alone(scribble):
    outline = repaired(scribble)
    assume(outline)
    assert outline.is_valid
    assert outline.area > 0
    assert FRAME.covers(outline)
    assert scribble.convex_hull.buffer(1e-6).covers(outline)
    assert repaired(from_geojson(to_geojson(outline))) == outline


@seeded
@given(scribbles)
def test_repair_keeps_all_of_a_sound_shape_that_lies_in_the_image(scribble):
    sound = scribble.convex_hull
    assume(isinstance(sound, Polygon))
    assert (repaired(sound) or Polygon()).area == pytest.approx((sound & FRAME).area)


def test_repair_keeps_both_halves_of_a_bow_tie():
    assert repaired(Polygon([(0, 0), (100, 100), (100, 0), (0, 100)])).area == 5000


@seeded
@given(coordinates, coordinates, st.integers(8, HEIGHT))
def test_a_cutout_is_the_nearest_whole_square_in_the_image(x, y, size):
    cutout = cutout_at(x, y, size, WIDTH, HEIGHT)
    left, top = map(int, cutout.bounds[:2])
    assert cutout.bounds == (left, top, left + size, top + size)
    assert FRAME.covers(cutout)
    nearest = np.clip([x, y], size / 2, [WIDTH - size / 2, HEIGHT - size / 2])
    assert cutout.centroid.coords[0] == pytest.approx(nearest, abs=0.501)
    assert as_cutout(cutout, WIDTH, HEIGHT) == cutout


@seeded
@given(scribbles, rules)
def test_every_patch_lies_in_the_image_and_in_its_region_by_the_share(scribble, rule):
    outline = repaired(scribble)
    assume(outline)
    corners = patch_corners(outline, rule, WIDTH, HEIGHT)
    assert len(set(corners)) == len(corners)
    for x, y in corners:
        patch = box(x, y, x + rule.size, y + rule.size)
        assert FRAME.covers(patch)
        assert outline.covers(patch) or (patch & outline).area > rule.share / 100 * patch.area


@seeded
@given(st.integers(0, 50), st.integers(0, 50), st.integers(0, 220), st.integers(0, 120), rules)
def test_a_rectangle_gives_at_least_the_patches_that_fit_in_it_a_stride_apart(x, y, wider, taller, rule):
    rectangle = box(x, y, x + rule.size + wider, y + rule.size + taller)
    corners = patch_corners(rectangle, rule, WIDTH, HEIGHT)
    step = round(rule.size * rule.stride / 100)
    assert len(corners) >= (wider // step + 1) * (taller // step + 1)
    assert not (np.subtract(corners, corners[0]) % step).any()


def test_no_patch_is_taken_from_a_hole_or_from_a_region_smaller_than_one():
    ring, rule = box(0, 0, 96, 96) - box(32, 32, 64, 64), PatchRule(32, 100, 80)
    around = [(x, y) for y in (0, 32, 64) for x in (0, 32, 64) if (x, y) != (32, 32)]
    assert patch_corners(ring, rule, WIDTH, HEIGHT) == around
    assert patch_corners(box(50, 50, 78, 78), rule, WIDTH, HEIGHT) == []
