"""Recognise a picture after it was saved again, resized, turned or flipped.

A fingerprint is the picture's 16 × 16 lowest cosine frequencies. A flip changes the sign of every other
row or column of them, and a quarter turn also transposes them, so one fingerprint gives all eight views.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn

from annotations.imaging.picture import Picture

SIDE, FREQUENCIES = 64, 16
# Cosine similarity. docs/images.md gives the margin on either side.
ALIKE = 0.85
BLOCK = 32
FAINTEST = 0.5
BLANK = bytes(FREQUENCIES**2)
GREY = np.array([0.299, 0.587, 0.114])


def fingerprint(picture: Picture) -> bytes:
    grey = picture.read(0, 0, picture.width, picture.height, (SIDE, SIDE)) @ GREY
    if grey.std() < FAINTEST:
        return BLANK
    # Weighted by frequency, or else the lighting, which most photographs share, would decide.
    weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES)))
    waves = dctn(grey, norm="ortho")[:FREQUENCIES, :FREQUENCIES] * weights
    return np.round(127 * waves / max(np.abs(waves).max(), 1)).astype(np.int8).tobytes()


def look_alikes(fingerprints: Sequence[bytes], first_new: int) -> Iterator[tuple[int, dict[int, float]]]:
    """Each fingerprint from `first_new` on, and the earlier ones that it resembles, most alike first."""
    vectors = _vectors(fingerprints)
    for start in range(first_new, len(vectors), BLOCK):
        block = _similarities(vectors[start : start + BLOCK], vectors[: start + BLOCK])
        for later, row in enumerate(block, start):
            found = np.flatnonzero(row[:later] >= ALIKE)
            found = found[np.argsort(-row[found], kind="stable")]
            yield later, dict(zip(found.tolist(), row[found].clip(max=1).tolist(), strict=True))


def coarse_similarities(one: bytes, others: Sequence[bytes]) -> NDArray[np.float32]:
    """By the lower half of the frequencies, which bear a small shift."""
    return _similarities(_vectors([one], FREQUENCIES // 2), _vectors(others, FREQUENCIES // 2))[0]


def _vectors(fingerprints: Sequence[bytes], kept: int = FREQUENCIES) -> NDArray[np.float32]:
    waves = np.frombuffer(b"".join(fingerprints), np.int8).reshape(-1, FREQUENCIES, FREQUENCIES).copy()
    waves[:, kept:], waves[:, :, kept:] = 0, 0
    vectors = waves.reshape(-1, FREQUENCIES**2).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)


def _similarities(some: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    return (_turned_and_mirrored(some) @ others.T).reshape(8, len(some), -1).max(axis=0)


def _turned_and_mirrored(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    waves = vectors.reshape(-1, FREQUENCIES, FREQUENCIES)
    signs = np.resize(np.array([1, -1], np.float32), FREQUENCIES)
    flips = [waves, waves * signs, waves * signs[:, None], waves * signs * signs[:, None]]
    return np.concatenate([*flips, *(flip.swapaxes(1, 2) for flip in flips)]).reshape(-1, FREQUENCIES**2)
