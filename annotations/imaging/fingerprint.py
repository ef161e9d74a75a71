"""Recognise a picture after it was saved again, resized, turned or flipped.

A fingerprint is the picture's 16 × 16 lowest cosine frequencies. A flip changes the sign of every other
row or column of them, and a quarter turn also transposes them, so one fingerprint gives all eight views.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn

from annotations.imaging.picture import Picture

SIDE, FREQUENCIES = 64, 16
# Cosine similarity. docs/images.md gives the margin on either side.
ALIKE = 0.85
# Keeps the number of pairs linear where one picture was imported very many times.
MOST_MATCHES = 10
BLOCK = 32
FAINTEST = 0.5


@dataclass(frozen=True)
class Match:
    earlier: int
    later: int
    similarity: float


def fingerprint(picture: Picture) -> bytes:
    grey = picture.read(0, 0, picture.width, picture.height, (SIDE, SIDE)) @ np.array([0.299, 0.587, 0.114])
    if grey.std() < FAINTEST:
        return bytes(FREQUENCIES**2)
    # Weighted by frequency, or else the lighting, which most photographs share, would decide.
    weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES)))
    waves = dctn(grey, norm="ortho")[:FREQUENCIES, :FREQUENCIES] * weights
    return np.round(127 * waves / max(np.abs(waves).max(), 1)).astype(np.int8).tobytes()


def find_matches(fingerprints: Sequence[bytes], first_new: int, alike: float = ALIKE) -> Iterator[Match]:
    """For each fingerprint from `first_new` on, the earlier ones that it resembles, by matrix products."""
    vectors = np.frombuffer(b"".join(fingerprints), np.int8).reshape(-1, FREQUENCIES**2).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)
    for start in range(first_new, len(vectors), BLOCK):
        block, before = vectors[start : start + BLOCK], vectors[: start + BLOCK]
        similarities = (_turned_and_mirrored(block) @ before.T).reshape(8, len(block), -1).max(axis=0)
        for later, row in enumerate(similarities, start):
            found = np.flatnonzero(row[:later] >= alike)
            for earlier in found[np.argsort(-row[found], kind="stable")[:MOST_MATCHES]]:
                yield Match(int(earlier), later, min(1.0, float(row[earlier])))


def _turned_and_mirrored(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    waves = vectors.reshape(-1, FREQUENCIES, FREQUENCIES)
    signs = np.resize(np.array([1, -1], np.float32), FREQUENCIES)
    flips = [waves, waves * signs, waves * signs[:, None], waves * signs * signs[:, None]]
    return np.concatenate([*flips, *(flip.swapaxes(1, 2) for flip in flips)]).reshape(-1, FREQUENCIES**2)
