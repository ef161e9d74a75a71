import numpy as np

from classifier.engine.slide.blocks import joined
from classifier.plans.tiling import Tiling
from tests.classifier.slides import GRID, SIDE, TISSUE


def tiling_at(places=TISSUE):
    kept = np.zeros((GRID, GRID), bool)
    kept[tuple(np.transpose(places))] = True
    return Tiling(SIDE, kept)


def whole(bag):
    """Its places as a list, and its features."""
    places, features = joined(*bag.blocks())
    assert len(places) == bag.count
    return list(map(tuple, places.tolist())), features
