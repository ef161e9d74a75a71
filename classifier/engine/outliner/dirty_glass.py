"""Glass that the tissue mask took for tissue, for its debris or tint. Clean glass beside it shows it up."""

import numpy as np

from annotations.imaging.tissue.mask import Cells
from classifier.engine.outliner.rasters import Maps
from classifier.engine.outliner.tokens import Tokens

LEAST_TOKENS = 4  # for their mean to stand for glass, or for a class


def dirty_glass(tokens: Tokens, glass_shares: Maps, scores: Maps) -> Cells:
    """The tokens that are more like this window's clean glass than like any class of its tissue."""
    features, shares = tokens.reshape(-1, tokens.shape[-1]).astype(np.float32), glass_shares.ravel()
    clean, tissue, classes = shares > 0.99, shares < 0.01, scores.argmax(-1).ravel()

    def nearer_than(others: list[Cells]) -> Cells:
        others = [one for one in others if one.sum() >= LEAST_TOKENS]
        if clean.sum() < LEAST_TOKENS or not others:
            return np.zeros_like(clean)
        means = np.stack([features[one].mean(0) for one in (clean, *others)])
        return (np.square(means).sum(1) - 2 * features @ means.T).argmin(1) == 0

    # First against all the tissue, or dirty glass that was given a label would vouch for itself.
    tissue &= ~nearer_than([tissue])
    dirty = nearer_than([(classes == one) & tissue for one in np.unique(classes)])
    return (dirty & (shares < 0.5)).reshape(tokens.shape[:2])
