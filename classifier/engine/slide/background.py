"""How ordinary tissue varies, so that a detector can ignore it. A fixed number of tiles stand for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Features
from classifier.engine.bags import Bag

TILES = 8192
# Times each feature's variance, added to the covariance. Fixed in advance, so no patient is spent on it.
SHRINKAGE = 1.0
LEAST_VARIANCE = 0.01  # of the mean variance, for a feature that hardly varies in ordinary tissue
TOLERANCE, MOST_STEPS = 1e-3, 200


@dataclass(frozen=True, eq=False)
class Survey:
    """What one reading of every slide leaves in memory. Nothing in it depends on a diagnosis."""

    tiles: Features  # spread evenly over each slide
    slides: NDArray[np.intp]  # of those tiles
    # For each slide, halfway between its mean and its midrange. Only the midrange notices a small focus.
    centres: NDArray[np.float16]

    @classmethod
    def of(cls, bags: Sequence[Bag], advance: Callable[[], object]) -> Self:
        counts = [min(bag.count, ceil(TILES / len(bags))) for bag in bags]
        width = next(bags[0].blocks()).features.shape[1]
        tiles, centres = np.empty((sum(counts), width), np.float32), np.empty((len(bags), width), np.float16)
        for bag, some, centre in zip(bags, np.split(tiles, np.cumsum(counts)[:-1]), centres, strict=True):
            some[:], centre[:] = _survey(bag, len(some), width)
            advance()
        return cls(tiles, np.repeat(np.arange(len(bags)), counts), centres)


def _survey(bag: Bag, count: int, width: int) -> tuple[Features, NDArray[np.float64]]:
    wanted = np.zeros(bag.count, dtype=np.bool_)
    wanted[((np.arange(count) + 0.5) * bag.count / count).astype(int)] = True
    total, low, high = np.zeros(width), np.full(width, np.inf), np.full(width, -np.inf)
    tiles, start = [], 0
    for block in bag.blocks():
        features = block.features.astype(np.float32)
        tiles.append(features[wanted[start : (start := start + len(features))]])
        total += features.sum(axis=0)
        low, high = np.minimum(low, features.min(axis=0)), np.maximum(high, features.max(axis=0))
    return np.concatenate(tiles), total / bag.count / 2 + (low + high) / 4


class Background:
    """One covariance for each of many detectors, each from slides of its own. None is ever written out."""

    def __init__(self, survey: Survey, ordinary: NDArray[np.bool_]) -> None:
        """`ordinary` is detectors x slides."""
        used = ordinary[:, survey.slides].astype(np.float32)
        self.tiles, self.weights = survey.tiles, used / used.sum(axis=1, keepdims=True).clip(min=1)
        self.means = self.weights @ self.tiles
        variances = np.zeros_like(self.means)
        for start in range(0, len(self.tiles), 1024):
            some = slice(start, start + 1024)
            variances += self.weights[:, some] @ self.tiles[some] ** 2
        variances = (variances - self.means**2).clip(min=0)
        self.variances = variances + (LEAST_VARIANCE * variances.mean(axis=1, keepdims=True)).clip(min=1e-8)

    def solve(self, differences: Features) -> Features:
        """Fisher's discriminant for each difference, by conjugate gradients, all in step."""
        found, residual = np.zeros_like(differences), differences.copy()
        direction = residual / self.variances
        size = _dot(residual, direction)
        enough = TOLERANCE**2 * size
        for _ in range(MOST_STEPS):
            # One that has ended stands still, so that none depends on its company.
            if not (going := size > enough).any():
                break
            product = self._times(direction)
            step = np.divide(size, _dot(direction, product), out=np.zeros_like(size), where=going)
            found += step * direction
            residual -= step * product
            scaled = residual / self.variances
            before, size = size, _dot(residual, scaled)
            direction = scaled + np.divide(size, before, out=np.zeros_like(size), where=going) * direction
        return found

    def _times(self, vectors: Features) -> Features:
        centred = self.weights * (vectors @ self.tiles.T - _dot(vectors, self.means))
        covariance = centred @ self.tiles - centred.sum(axis=1, keepdims=True) * self.means
        return covariance + SHRINKAGE * self.variances * vectors


def _dot(first: Features, second: Features) -> Features:
    return (first * second).sum(axis=1, keepdims=True)
