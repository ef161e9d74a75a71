"""How sure an outliner is of a proposal. It orders the queue, and is no probability."""

import numpy as np

from classifier.engine.outliner.rasters import Classes, Maps


def certainty_of(chances: Maps, classes: Classes) -> float:
    """The Dice that the proposal would reach if the chances were right, averaged over the labels."""
    expected = []
    for label in range(1, chances.shape[-1]):
        own, proposed = chances[..., label], classes == label
        if proposed.any():
            expected.append(2 * own[proposed].sum() / (own.sum() + proposed.sum()))
    # Whoever asks for outlines expects some, so a proposal of nothing is checked first.
    return round(float(np.clip(np.mean(expected), 0, 1)), 4) if expected else 0
