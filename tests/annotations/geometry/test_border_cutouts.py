from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import LineString, Polygon, affinity, box

from annotations.geometry.border_cutouts import Row, Side, border_cutouts
from oralsite.refusal import Refusal

seeded = settings(derandomize=True, deadline=None, max_examples=40)
rows = st.builds(Row, st.integers(32, 256), st.integers(25, 300), st.integers(55, 95))
angles = st.floats(0, 360)
FRAME = 6000


def border(angle, amplitude=0, wavelength=500):
    """A wavy line through the frame's middle, and the tissue on its right, turned together."""
    x = np.linspace(0, FRAME, 1201)
    points = np.column_stack([x, FRAME / 2 + amplitude * np.sin(2 * np.pi * x / wavelength)])
    shapes = LineString(points[400:801]), Polygon([*points, (FRAME, FRAME), (0, FRAME)])
    return [affinity.rotate(shape, angle, origin=(FRAME / 2, FRAME / 2)) for shape in shapes]


@seeded
@given(rows, angles, st.sampled_from(Side))
def test_along_a_straight_border_cutouts_are_evenly_spaced_at_the_asked_depth(row, angle, side):
    line, right = border(angle)
    cutouts = border_cutouts(line.coords, side, row, FRAME, FRAME)

    pitch = row.size * row.spacing / 100
    steps = [np.abs(np.subtract(a.bounds, b.bounds)).max() for a, b in pairwise(cutouts)]
    assert len(cutouts) >= (line.length - row.size) / (pitch + 2) / 2**0.5
    assert all(pitch <= step <= pitch + 2 for step in steps)
    depth = row.depth if side is Side.RIGHT else 100 - row.depth
    for cutout in cutouts:
        assert 100 * (cutout & right).area / row.size**2 == pytest.approx(depth, abs=100 / row.size)


@seeded
@given(rows, angles, st.floats(0, 250), st.floats(250, 1500))
def test_along_ridges_every_cutout_holds_the_border_and_is_mostly_epithelium(row, angle, height, wavelength):
    line, epithelium = border(angle, height, wavelength)
    row = Row(row.size, max(row.spacing, 100), row.depth)
    cutouts = border_cutouts(line.coords, Side.RIGHT, row, FRAME, FRAME)

    assert cutouts
    assert all(cutout.distance(line) < 1e-6 for cutout in cutouts)
    # The tool measures the share on a grid of probes, which is good to a few percent.
    assert min((cutout & epithelium).area for cutout in cutouts) > 0.47 * row.size**2
    assert all((a & b).area == 0 for a, b in combinations(cutouts, 2))


@seeded
@given(st.lists(st.tuples(st.integers(-200, 700), st.integers(-200, 600)), min_size=2, max_size=8), rows)
def test_any_scribble_gives_whole_squares_inside_the_image_or_a_reason(scribble, row):
    if LineString(scribble).length < row.size / 4:
        with pytest.raises(Refusal, match="too short"):
            border_cutouts(scribble, Side.LEFT, row, 500, 400)
        return
    for cutout in border_cutouts(scribble, Side.LEFT, row, 500, 400):
        left, top = map(int, cutout.bounds[:2])
        assert cutout.equals(box(left, top, left + row.size, top + row.size))
        assert box(0, 0, 500, 400).covers(cutout)


def test_a_cutout_larger_than_the_image_is_refused():
    with pytest.raises(Refusal, match="256 px does not fit"):
        border_cutouts([(0, 100), (450, 100)], Side.LEFT, Row(256), 450, 250)
