import re

import numpy as np
from django.template.loader import render_to_string

from classifier.plans.heat import LONGEST_SIDE, STOPS, paint, stitch
from classifier.plans.windows import Window


def test_a_peak_lands_on_its_place_in_a_large_image():
    evidence = np.zeros((7, 7), dtype=np.float32)
    evidence[1, 5] = 1
    whole = stitch(4 * LONGEST_SIDE, 2000, [(Window(1000, 400, 1400, 700), evidence)])

    row, column = np.unravel_index(np.nanargmax(whole), whole.shape)
    assert whole.shape == (500, LONGEST_SIDE)
    assert abs(4 * column - (1000 + 5.5 * 200)) <= 4
    assert abs(4 * row - (400 + 1.5 * 100)) <= 4
    assert np.isfinite(whole).sum() == 1400 * 700 / 16


def test_overlaps_are_averaged_and_gaps_stay_clear():
    flat = np.ones((2, 2), dtype=np.float32)
    pixels = paint(stitch(4, 1, [(Window(0, 0, 2, 1), -9 * flat), (Window(1, 0, 2, 1), 9 * flat)]), limit=3)
    assert ["#" + bytes(pixel[:3]).hex() for pixel in pixels[0, :3]] == [STOPS[0], STOPS[2], STOPS[4]]
    assert pixels[0, :, 3].tolist() == [255, 255, 255, 0]


def test_the_legend_shows_the_colours_that_are_painted():
    legend = render_to_string("experiments/_heat_controls.html")
    assert tuple(re.findall(r'stop-color="(#\w+)"', legend)) == STOPS
