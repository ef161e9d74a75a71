"""The features of the colour-only baseline: what a model gets from the stain or the lighting alone."""

from collections.abc import Iterable, Sequence

import numpy as np

from classifier.engine.arrays import Features, Pixels, require_rgb

COLOUR_FEATURE_WIDTH = 6


def colour_features(samples: Iterable[Pixels]) -> Features:
    """For each sample, the means of R, G and B, then their standard deviations."""
    rows = [_moments(sample) for sample in samples]
    return np.array(rows, dtype=np.float32).reshape(-1, COLOUR_FEATURE_WIDTH)


def pooled_colour(tiles: Sequence[Pixels]) -> Features:
    """One row, for tiles of one size taken together."""
    return colour_features([np.concatenate(tiles)])


def _moments(sample: Pixels) -> list[float]:
    require_rgb(sample)
    channels = [sample[..., channel] for channel in range(3)]
    return [channel.mean() for channel in channels] + [channel.std() for channel in channels]
