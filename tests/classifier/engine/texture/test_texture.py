import math

import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from classifier.engine.linear.regression import fit_probe
from classifier.engine.texture import patterns
from classifier.engine.texture.recipe import Texture, histograms
from tests.classifier.engine.networks import noise


def features(sample):
    return histograms(patterns.coded(sample))


def smooth(seed, side=128):
    ramp = np.add.outer(np.arange(side), np.arange(side)) * (100 + 10 * seed) // (2 * side)
    return np.repeat(ramp[..., None], 3, axis=-1).astype(np.uint8)


def grainy(seed, x, y):
    sample = smooth(seed)
    sample[y : y + 32, x : x + 32] = noise(seed, 32, 32)
    return sample


@pytest.fixture(scope="module")
def model():
    samples = [grainy(seed, 20 * seed, 64) for seed in range(4)] + [smooth(seed) for seed in range(4)]
    return Texture(fit_probe(np.stack([features(one) for one in samples]), [True] * 4 + [False] * 4))


@pytest.mark.parametrize("ring", patterns.RINGS)
def test_codes_follow_the_definition(ring):
    grey = noise(0, 40, 40)[..., 0].astype(np.int32)
    rows, columns = np.indices(grey.shape)
    angles = np.arange(ring.points) * math.tau / ring.points
    places = [(rows + ring.radius * np.sin(a), columns + ring.radius * np.cos(a)) for a in angles]
    above = np.array([map_coordinates(grey, at, float, order=1, mode="mirror") for at in places]) - grey
    signs = above >= -1e-9
    changes = (signs != np.roll(signs, 1, axis=0)).sum(axis=0)
    expected = np.where(changes <= 2, signs.sum(axis=0), ring.points + 1)

    # Positions are rounded to 128ths of a pixel, which can tip a neighbour that nearly ties.
    clear = ((abs(above) > 2) | (abs(above) < 1e-9)).all(axis=0)
    assert clear.mean() > 0.7
    assert np.array_equal(ring.codes(grey)[clear], expected[clear])


def test_turning_or_brightening_a_sample_changes_nothing():
    sample = noise(1, 64, 64) // 2
    for changed in (np.rot90(sample), sample[:, ::-1], sample + 60):
        assert np.array_equal(features(changed), features(sample))


def test_the_smallest_and_an_odd_sample_have_every_scale():
    for side in (16, 37):
        assert np.sum(features(noise(2, side, side)) ** 2) == pytest.approx(patterns.SCALES * 3)


def test_the_map_peaks_on_a_planted_square_and_averages_to_the_score(model):
    (explained,) = model.explain([grainy(5, x=80, y=16)])
    row, column = np.unravel_index(explained.evidence.argmax(), explained.evidence.shape)
    assert (row, column) in {(1, 5), (1, 6), (2, 5), (2, 6)}
    negative, positive = explained.probabilities
    assert explained.evidence.mean() == pytest.approx(math.log(positive / negative), abs=1e-4)


def test_a_cutout_costs_less_than_the_largest_mlp(model):
    comparisons = 256**2 * sum(ring.points for ring in patterns.RINGS)
    assert 4 * comparisons < model.flops(noise(3, 256, 256)) < 19.75e6
