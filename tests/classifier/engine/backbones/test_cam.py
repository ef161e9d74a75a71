import numpy as np
import pytest

from classifier.engine.backbones.cam import class_activation_map
from classifier.engine.linear.regression import fit_probe
from tests.classifier.engine.networks import PRETRAINED, extract_features, noise, pretrained

SIDE = 64


def tissue(seed):
    return noise(seed) // 8 + np.array([200, 150, 180], dtype=np.uint8)


def planted(seed, x, y):
    sample = tissue(seed)
    rows, columns = np.indices((SIDE, SIDE)) // 8
    sample[y : y + SIDE, x : x + SIDE] = np.where((rows + columns)[..., None] % 2, (60, 20, 110), 240)
    return sample


@pytest.mark.parametrize("name", PRETRAINED)
def test_the_map_peaks_on_a_planted_square_and_averages_to_the_score(name):
    network = pretrained(name)
    corners = [(10, 20), (80, 80), (20, 140), (140, 130)]
    samples = [planted(seed, x, y) for seed, (x, y) in enumerate(corners)] + [tissue(s) for s in range(4, 8)]
    head = fit_probe(extract_features(network, samples), [True] * 4 + [False] * 4)

    x, y = 128, 32  # off the diagonal, so that a transposed or flipped map misses
    sample = planted(9, x, y)
    with_square, without = network.feature_maps([sample, tissue(9)])
    evidence = class_activation_map(head, with_square)

    peak = np.unravel_index(evidence.argmax(), evidence.shape)
    peak_y, peak_x = (np.array(peak) + 0.5) * 224 / evidence.shape
    assert x <= peak_x <= x + SIDE
    assert y <= peak_y <= y + SIDE
    assert evidence.mean() == pytest.approx(head.logits(extract_features(network, [sample]))[0], abs=1e-3)
    assert class_activation_map(head, without).mean() < 0 < evidence.mean()
