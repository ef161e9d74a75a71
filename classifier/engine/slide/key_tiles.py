"""A slide's key tiles: those to which a detector gives the highest values."""

import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Features
from classifier.engine.bags import Bag
from classifier.engine.errors import EngineError
from classifier.plans.tiling import Places
from oralsite.translation import gettext as _

FEWEST = 3  # so that no one tile decides. It is part of the weights' format.

Values = NDArray[np.float32]  # detectors x tiles


def tile_values(bag: Bag, detectors: NDArray[np.float32]) -> tuple[Places, Values]:
    places, values = [], []
    for block in bag.blocks():
        if (width := block.features.shape[1]) != detectors.shape[1]:
            raise EngineError(
                _(
                    "This model takes %(expected)d features and was given %(given)d. Use the backbone "
                    "that it was trained with."
                )
                % {"expected": detectors.shape[1], "given": width}
            )
        places.append(block.places)
        values.append(detectors @ block.features.astype(np.float32).T)
    return np.concatenate(places), np.concatenate(values, axis=1)


def pooled(values: Values, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each detector's mean over its key tiles."""
    return np.array(
        [one[_key(one, share)].mean(dtype=np.float64) for one, share in zip(values, shares, strict=True)]
    )


def key_features(bag: Bag, detectors: NDArray[np.float32], shares: NDArray[np.float64]) -> Features:
    """For each detector, the mean features of its key tiles."""
    values = tile_values(bag, detectors)[1]
    is_key = np.zeros(values.shape, dtype=np.bool_)
    for row, share in enumerate(shares):
        is_key[row, _key(values[row], share)] = True
    total, start = np.zeros_like(detectors), 0
    for block in bag.blocks():
        here = is_key[:, start : (start := start + len(block.places))]
        wanted = here.any(axis=0)
        total += here[:, wanted].astype(np.float32) @ block.features[wanted].astype(np.float32)
    return total / is_key.sum(axis=1, keepdims=True, dtype=np.float32)


def _key(values: NDArray[np.float32], share: float) -> NDArray[np.intp]:
    count = np.clip(round(share * len(values)), FEWEST, len(values))
    return np.argpartition(values, -count)[-count:]
