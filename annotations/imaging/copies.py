"""Tell a copy of a picture from a look-alike, by the fine detail of both in each of the eight poses.

Every part that has detail weighs the same, however strong its contrast. On glass, only the inside of the
tissue is compared, so neither the glass nor the outline of a biopsy decides.
"""

import math
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from annotations.imaging.fingerprint import fingerprint, pattern_of
from annotations.imaging.glass import (
    GREY,
    OVERVIEW,
    Box,
    Glass,
    Grey,
    inside,
    read_grey,
    shares,
    sketch_of,
    whole,
)
from annotations.imaging.picture import Picture

WHOLE, CLOSE_UP, SMALLEST = 128, 56, 16  # sides in pixels
# Correlation of the detail. docs/images.md gives the margin on either side.
SAME = 0.7
# Few pixels agree by chance, so their correlation counts for less: n of them need tanh(CHANCE / √n).
CHANCE, LEAST_TISSUE = 17, 40
# The next largest pieces on the glass, which must not disagree.
PIECES, LEAST_PIECE, NOT_OTHER = 3, 0.1, 0.35
FINE, COARSE = 0.8, 2  # detail is what lies between these two blurs
PALE = 2  # in grey levels of detail
NOISE = 0.3  # in grey levels: detail this faint may come from compression alone
# A blank, a mask or a chart of so few tones can be the same for two patients.
FEWEST_TONES = 5

Span = NDArray[np.float64]  # from and to, in shares of a picture's side
ALL: Span = np.array([0.0, 1.0])


class Pose(NamedTuple):
    transposed: bool
    mirrored: bool
    upside_down: bool

    def of(self, pixels: Grey) -> Grey:
        """The second picture's pixels, as they lie in the first."""
        pixels = pixels.swapaxes(-1, -2) if self.transposed else pixels
        return pixels[..., :: -1 if self.upside_down else 1, :: -1 if self.mirrored else 1]

    def source_of(self, across: Span, down: Span) -> tuple[Span, Span]:
        """Where a part of the first picture lies in the second."""
        across = 1 - across[::-1] if self.mirrored else across
        down = 1 - down[::-1] if self.upside_down else down
        return (down, across) if self.transposed else (across, down)


POSES = [Pose(*one) for one in product((False, True), repeat=3)]


class CloseUp:
    """The inside of one piece of tissue."""

    def __init__(self, glass: Glass, box: Box) -> None:
        grey = read_grey(glass.picture, box, 4 * CLOSE_UP)
        grey = _resampled(grey, tuple(np.minimum(grey.shape, CLOSE_UP)))
        tissue = glass.tissue(grey, box)
        self.across, self.down = (
            np.divide(box[::2], glass.picture.width),
            np.divide(box[1::2], glass.picture.height),
        )
        self._weights = inside(tissue)
        self.pixel_count = float(self._weights.sum())
        self._cover = {
            sigma: ndimage.gaussian_filter(self._weights, sigma) + 1e-6 for sigma in (FINE, COARSE)
        }
        # Resizing and JPEG leave echoes of an outline inside it.
        echoes = [self._fine(ndimage.gaussian_filter(tissue, sigma)) for sigma in (0.7, 1.4)]
        self._echoes = np.stack(echoes).reshape(len(echoes), -1).T
        self._echoes_in = np.linalg.pinv(self._echoes * self._weights.reshape(-1, 1), rcond=1e-3)
        self._detail = self._detail_of(grey)
        self.can_prove = bool(self._detail[1].sum() >= LEAST_TISSUE)
        # JPEG can leave a pale piece with no detail in common with its original.
        contrast = math.sqrt(np.vdot(self._fine(grey) ** 2, self._weights) / max(self.pixel_count, 1))
        self.can_object = self.can_prove and contrast >= PALE

    def correlation(self, other: "Overview", pose: Pose) -> float:
        """With the same place in the other picture."""
        shape = self._weights.shape[::-1] if pose.transposed else self._weights.shape
        theirs = pose.of(other.part(*pose.source_of(self.across, self.down), shape))
        return _correlation(self._detail, self._detail_of(theirs))

    def _blurred(self, values: Grey, sigma: float) -> Grey:
        return ndimage.gaussian_filter(values * self._weights, sigma) / self._cover[sigma]

    def _fine(self, grey: Grey) -> Grey:
        return self._blurred(grey, FINE) - self._blurred(grey, COARSE)

    def _detail_of(self, grey: Grey) -> Grey:
        fine = self._fine(grey)
        fine -= (self._echoes @ (self._echoes_in @ (fine * self._weights).ravel())).reshape(fine.shape)
        return _evened(fine, self._blurred(fine**2, COARSE), self._weights)


class Overview:
    """What is read of a picture once, however many others it is compared with."""

    def __init__(self, picture: Picture, waves: bytes | None = None) -> None:
        self._waves = waves
        self.picture, self.side = picture, min(picture.width, picture.height)
        size = min(OVERVIEW, picture.width), min(OVERVIEW, picture.height)
        self._pixels = picture.read(0, 0, picture.width, picture.height, size)
        self.grey = self._pixels @ GREY
        self._wholes: dict[int, Grey] = {}

    @cached_property
    def can_prove(self) -> bool:
        tones = np.count_nonzero(np.bincount(self.grey.astype(np.uint8).ravel()))
        return self.side >= SMALLEST and int(tones) >= FEWEST_TONES

    @cached_property
    def pattern(self) -> Grey:
        return pattern_of(self._waves or fingerprint(self.picture))

    def whole(self, side: int) -> Grey:
        if side not in self._wholes:
            self._wholes[side] = _detail(_resampled(self.grey, (side, side)))
        return self._wholes[side]

    @cached_property
    def close_ups(self) -> list[CloseUp]:
        """On glass, of the largest pieces. First that with most stain, which a slide's label is not."""
        glass = Glass.of(self.picture, sketch_of(self.picture))
        if not glass or not (tissue := glass.tissue(self.grey, whole(self.picture))).any():
            return []
        pieces = ndimage.label(ndimage.maximum_filter(tissue > 0, 3))[0]
        areas = np.bincount(pieces.ravel(), tissue.ravel())
        stains = np.bincount(pieces.ravel(), (tissue * (1.0 + np.ptp(self._pixels, axis=2))).ravel())
        order = np.argsort(-stains)[:PIECES]
        largest = order[areas[order] >= LEAST_PIECE * areas[order[0]]]
        return [CloseUp(glass, glass.around(tissue * (pieces == piece))) for piece in largest]

    def part(self, across: Span, down: Span, shape: tuple[int, ...]) -> Grey:
        """Cut between pixels, since a copy's do not line up with the original's."""
        x, y = across * self.picture.width, down * self.picture.height
        box = Box(int(x[0]), int(y[0]), math.ceil(x[1] - 1e-6), math.ceil(y[1] - 1e-6))
        width, height = box.size
        grey = read_grey(self.picture, box, 4 * CLOSE_UP)
        return _resampled(grey, shape, (x - box.left) / width, (y - box.top) / height)


def is_copy(one: Overview, other: Overview) -> bool:
    return agreement(one, other) >= SAME


def agreement(one: Overview, other: Overview) -> float:
    """In the best pose. The smaller picture sets the detail."""
    if not (one.can_prove and other.can_prove):
        return 0
    small, large = sorted((one, other), key=lambda each: each.picture.width * each.picture.height)
    if small.close_ups:
        return _agreement_on_glass(small, large)
    side = min(WHOLE, one.side, other.side)
    return max(_correlation(small.whole(side), pose.of(large.whole(side))) for pose in POSES)


def _agreement_on_glass(small: Overview, large: Overview) -> float:
    pieces = small.close_ups
    if not pieces[0].can_prove:
        return 0
    likeliest = sorted(POSES, key=lambda pose: np.vdot(small.pattern, pose.of(large.pattern)))[-2:]
    best, pose = max((pieces[0].correlation(large, pose), pose) for pose in likeliest)
    if best < SAME:
        return best
    worst = min((one.correlation(large, pose) for one in pieces[1:] if one.can_object), default=1)
    if worst < NOT_OTHER:
        return worst
    return best * SAME / max(SAME, math.tanh(CHANCE / math.sqrt(pieces[0].pixel_count)))


def _resampled(grey: Grey, shape: tuple[int, ...], across: Span = ALL, down: Span = ALL) -> Grey:
    """A part of `grey`, by the mean over each new pixel's area."""
    rows, columns = (
        shares(np.linspace(span[0], span[1], new + 1) * old, old)
        for span, old, new in zip((down, across), grey.shape, shape, strict=True)
    )
    means: Grey = rows @ grey @ columns.T / np.outer(rows.sum(axis=1), columns.sum(axis=1))
    return means


def _detail(grey: Grey) -> Grey:
    fine = ndimage.gaussian_filter(grey, FINE) - ndimage.gaussian_filter(grey, COARSE)
    return _evened(fine, ndimage.gaussian_filter(fine**2, COARSE), 1)


def _evened(fine: Grey, power: Grey, weights: Grey | int) -> Grey:
    """Two planes: the fine pattern at an even strength, and from 0 to 1 whether there is any."""
    strength = np.sqrt(power)
    return np.stack([fine / (strength + NOISE), weights * (strength / NOISE - 1).clip(0, 1)])


def _correlation(one: Grey, other: Grey) -> float:
    weights = np.maximum(one[1], other[1])
    ours, theirs = weights * one[0], weights * other[0]
    return float(np.vdot(ours, theirs) / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-9))
