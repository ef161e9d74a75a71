"""A small version of the measurement in docs/benchmarks.md."""

import csv

import cv2
import numpy as np
import pytest
from PIL import Image

from classifier.engine.familiarity.features import load_extractor
from classifier.engine.familiarity.summary import summarise
from classifier.engine.training import Source
from tests.factories import noise
from tests.shared_data import shared

# Optical densities of haematoxylin, eosin and what is neither (Ruifrok and Johnston 2001).
STAINS = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])


def restained(pixels, haematoxylin, eosin):
    mixing = np.linalg.inv(STAINS) @ np.diag([haematoxylin, eosin, 1]) @ STAINS
    return 256 * np.exp(np.log((pixels + 1.0) / 256) @ mixing) - 1


OTHER_LABORATORIES = {
    "more haematoxylin": lambda pixels: restained(pixels, 1.4, 0.7),
    "faded": lambda pixels: restained(pixels, 0.6, 0.6),
    "a warm lamp": lambda pixels: pixels * np.array([1.12, 0.9, 0.85]),
    "a soft scanner": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 1),
}


def fields(name):
    with (shared(name) / "labels.csv").open() as sheet:
        return [(shared(name) / row["file"], row["group"]) for row in csv.DictReader(sheet)]


def tiles(some):
    return [np.asarray(Image.open(path).convert("RGB"))[:224, :224] for path, _group in some]


@pytest.fixture(scope="module")
def mouse():
    """The share of some tiles that a summary of 24 animals withholds, and tiles of the other animals."""
    extractor, every = load_extractor(None), fields("epithelium")
    animals = sorted({group for _path, group in every})[::2]
    learnt = [one for one in every if one[1] in animals]
    summary = summarise(
        extractor.features(tiles(learnt)), np.array([animals.index(one[1]) for one in learnt])
    )
    others = tiles([one for one in every if one[1] not in animals][::3])
    return lambda some: (summary.distances(extractor.features(some)) > 1).mean(), others


def test_human_fields_are_withheld_and_other_mice_are_not(mouse):
    withheld, others = mouse
    assert withheld(tiles(fields("carcinoma-224")[::15])) >= 0.8
    assert withheld(others) <= 0.1


@pytest.mark.parametrize("look", OTHER_LABORATORIES)
def test_another_stain_or_scanner_is_not_withheld(mouse, look):
    withheld, others = mouse
    assert withheld([OTHER_LABORATORIES[look](one).clip(0, 255).astype(np.uint8) for one in others]) <= 0.1


def test_cached_features_are_read_back_and_a_damaged_file_is_made_again(tmp_path):
    extractor, pictures, reads = load_extractor(None), [noise(), noise()], []
    sources = [Source(f"a/{n}", lambda n=n: reads.append(n) or pictures[n]) for n in range(2)]
    first = extractor.cached(sources, tmp_path, lambda share: None)
    next(tmp_path.glob("a/1.*")).write_bytes(b"\x93NUM")
    assert extractor.cached(sources, tmp_path, lambda share: None) == pytest.approx(first, abs=1e-6)
    assert reads == [0, 1, 1]
