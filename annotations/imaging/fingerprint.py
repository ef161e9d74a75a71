"""Recognise a picture after it was saved again, resized, turned or flipped.

A fingerprint is the 16 × 16 lowest cosine frequencies of the picture, once bare glass is squeezed out of it.
A flip changes the sign of every other row or column of them, and a quarter turn also transposes them, so one
fingerprint gives all eight views. The first byte would be the brightness; it is 1 on glass, and else 0.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn, idctn

from annotations.imaging.glass import (
    OVERVIEW,
    SKETCH,
    Glass,
    Grey,
    inside,
    read_grey,
    shares,
    sketch_of,
    whole,
)
from annotations.imaging.picture import Picture

FREQUENCIES = 16
# Cosine similarities. docs/images.md gives the margin on either side.
ALIKE, ALIKE_ON_GLASS = 0.85, 0.4
MOST_ALIKE = 3
BLOCK = 32
FAINTEST = 0.5
BLANK = bytes(FREQUENCIES**2)
CLOSER = 384  # pixels a side


def fingerprint(picture: Picture) -> bytes:
    grey = sketch_of(picture)
    if glass := Glass.of(picture, grey):
        grey = _without_glass(glass, grey)
    if grey.std() < FAINTEST:
        return BLANK
    # Weighted by frequency, or else the lighting, which most photographs share, would decide.
    weights = np.hypot(*np.indices((FREQUENCIES, FREQUENCIES)))
    waves = dctn(grey, norm="ortho")[:FREQUENCIES, :FREQUENCIES] * weights
    stored = np.round(127 * waves / max(np.abs(waves).max(), 1)).astype(np.int8)
    stored[0, 0] = glass is not None
    return stored.tobytes()


def is_on_glass(fingerprint: bytes) -> bool:
    return fingerprint[0] == 1


def pattern_of(fingerprint: bytes) -> Grey:
    """As a small picture, which can be turned."""
    pattern: Grey = idctn(_vectors([fingerprint], FREQUENCIES // 2)[0], norm="ortho")
    return pattern


def look_alikes(fingerprints: Sequence[bytes], first_new: int) -> Iterator[tuple[int, dict[int, float]]]:
    """Each fingerprint from `first_new` on, and the few earlier ones that it resembles most."""
    vectors, coarse = _vectors(fingerprints, FREQUENCIES), _vectors(fingerprints, FREQUENCIES // 2)
    on_glass = np.array([is_on_glass(one) for one in fingerprints])
    for start in range(first_new, len(vectors), BLOCK):
        block = slice(start, start + BLOCK)
        similarities = _similarities(vectors[block], vectors[: block.stop])
        both = on_glass[block, None] & on_glass[: block.stop]
        if both.any():
            # Of a small biopsy that was shrunk, only the lower frequencies are left.
            roughly = _similarities(coarse[block], coarse[: block.stop])
            similarities = np.where(both, (similarities + roughly) / 2, similarities)
        alike = similarities >= np.where(both, ALIKE_ON_GLASS, ALIKE)
        for later, (row, found) in enumerate(
            zip(similarities, map(np.flatnonzero, alike), strict=True), start
        ):
            found = found[found < later]
            found = found[np.argsort(-row[found], kind="stable")[:MOST_ALIKE]]
            yield later, dict(zip(found.tolist(), row[found].clip(max=1).tolist(), strict=True))


def _without_glass(glass: Glass, sketch: Grey) -> Grey:
    """The tissue's pattern, on a grid whose every row and column holds as much tissue as the next."""
    picture, floor = glass.picture, 1 - glass.bareness
    box = whole(picture)
    grey = read_grey(picture, box, OVERVIEW)
    tissue = glass.tissue(grey, box)
    if not tissue.any():
        return sketch
    if (closer := glass.around(floor + glass.bareness * tissue)) != box:
        grey = read_grey(picture, closer, CLOSER)
        tissue = glass.tissue(grey, closer)
    mass, weights = floor + glass.bareness * tissue + 1e-6, floor + glass.bareness * inside(tissue) + 1e-6
    pattern = (grey - np.average(grey, weights=weights)) * weights
    down, across = _even_shares(mass.sum(axis=1)), _even_shares(mass.sum(axis=0))
    squeezed: Grey = down @ pattern @ across.T
    return squeezed


def _even_shares(mass: Grey) -> Grey:
    total = np.concatenate([[0], mass.cumsum(dtype=float)])
    parts = shares(np.interp(np.linspace(0, total[-1], SKETCH + 1), total, np.arange(len(total))), len(mass))
    # Rows of bare glass between two pieces must not thin out their neighbours.
    parts *= mass
    return parts / parts.sum(axis=1, keepdims=True)


def _vectors(fingerprints: Sequence[bytes], kept: int) -> NDArray[np.float32]:
    waves = np.frombuffer(b"".join(fingerprints), np.int8).reshape(-1, FREQUENCIES, FREQUENCIES)
    vectors = waves[:, :kept, :kept].astype(np.float32)
    vectors[:, 0, 0] = 0
    return vectors / np.linalg.norm(vectors, axis=(1, 2), keepdims=True).clip(min=1)


def _similarities(some: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """In the best of the eight poses."""
    signs = np.resize(np.array([1, -1], np.float32), some.shape[1])
    flips = [some, some * signs, some * signs[:, None], some * signs * signs[:, None]]
    poses = np.concatenate([*flips, *(flip.swapaxes(1, 2) for flip in flips)]).reshape(8 * len(some), -1)
    return (poses @ others.reshape(len(others), -1).T).reshape(8, len(some), -1).max(axis=0)
