"""Tell a copy of a picture from a look-alike, by the fine detail of both in each of the eight poses.

Every part that has detail weighs the same, however strong its contrast, so neither bare glass nor the
outline of a biopsy decides. Tissue that fills little of the picture is compared again, close up.
"""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from annotations.imaging.fingerprint import GREY, fingerprint
from annotations.imaging.picture import Crop, Picture

OVERVIEW, WHOLE, CLOSE_UP, SMALLEST = 256, 128, 48, 16  # sides in pixels
# Correlation of the detail. docs/images.md gives the margin on either side.
SAME = 0.7
NOISE = 0.3  # in grey levels: detail this faint may come from compression alone
PLAIN, UNLIKE_GLASS = 6, 10  # in levels of 255, from the colour of the ground
LEAST_TISSUE = 400  # pixels: a smaller speck is all outline
# A blank, a mask or a chart of so few tones can be the same for two patients.
FEWEST_TONES = 5

Grey = NDArray[np.float32]


class Box(NamedTuple):
    """In shares of a picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float


class Pose(NamedTuple):
    transposed: bool
    mirrored: bool
    upside_down: bool

    def of(self, pixels: Grey) -> Grey:
        """The second picture's pixels, as they lie in the first."""
        pixels = pixels.swapaxes(-1, -2) if self.transposed else pixels
        return pixels[..., :: -1 if self.upside_down else 1, :: -1 if self.mirrored else 1]

    def source_of(self, box: Box) -> Box:
        """Where a box of the first picture lies in the second."""
        across = (1 - box.right, 1 - box.left) if self.mirrored else (box.left, box.right)
        down = (1 - box.bottom, 1 - box.top) if self.upside_down else (box.top, box.bottom)
        across, down = (down, across) if self.transposed else (across, down)
        return Box(across[0], down[0], across[1], down[1])


POSES = [Pose(*one) for one in product((False, True), repeat=3)]


class Overview:
    """What is read of a picture once, however many others it is compared with."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.side = picture, min(picture.width, picture.height)
        size = min(OVERVIEW, picture.width), min(OVERVIEW, picture.height)
        self.pixels = picture.read(0, 0, picture.width, picture.height, size)
        self._shrink = np.array([picture.width, picture.height]) / size
        self._grey = self.pixels @ GREY
        self._wholes: dict[int, Grey] = {}

    @cached_property
    def can_prove(self) -> bool:
        tones = np.count_nonzero(np.bincount(self._grey.astype(np.uint8).ravel()))
        speck = self._on_glass is not None and self._on_glass.sum() * self._shrink.prod() < LEAST_TISSUE
        return self.side >= SMALLEST and int(tones) >= FEWEST_TONES and not speck

    @cached_property
    def _on_glass(self) -> Grey | None:
        """From 0 to 1, where something lies on a plain ground. None without such a ground."""
        ground = np.median(self.pixels[::8, ::8], axis=(0, 1)).astype(np.float32)
        distance = np.maximum.reduce([np.abs(self.pixels[..., one] - ground[one]) for one in range(3)])
        differs: Grey = (distance / UNLIKE_GLASS - 1).clip(0, 1)
        return differs if (distance <= PLAIN).mean() >= 0.5 and differs.any() else None

    def tissue_fingerprint(self) -> bytes:
        """Of the tissue's middle. It tells apart biopsies that have one place and size on their glass."""
        if (weights := self._on_glass) is None:
            return fingerprint(self.picture)
        places, weights = np.array(np.nonzero(weights)), weights[weights > 0]
        middle = np.average(places, axis=1, weights=weights)
        spread = np.sqrt(np.average((places - middle[:, None]) ** 2, axis=1, weights=weights))
        return fingerprint(_crop(self.picture, self._around(middle[::-1], 1.2 * spread[::-1])))

    def whole(self, side: int) -> Grey:
        if side not in self._wholes:
            self._wholes[side] = _detail(_shrunk(self._grey, side))
        return self._wholes[side]

    @cached_property
    def thickest(self) -> Box | None:
        """A box inside the piece with most stain, which a slide's label or edge is not."""
        if self._on_glass is None:
            return None
        inside = self._on_glass > 0
        pieces, _count = ndimage.label(inside)
        piece = np.bincount(pieces[inside], 1.0 + np.ptp(self.pixels[inside], axis=1)).argmax()
        rows, columns = ndimage.find_objects(pieces)[piece - 1]
        tissue = np.pad(ndimage.binary_fill_holes(pieces[rows, columns] == piece), 1)
        depth = ndimage.distance_transform_edt(tissue, sampling=self._shrink[::-1])[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        deepest = np.array([columns.start + column, rows.start + row])
        return self._around(deepest, 0.6 * depth.max() / self._shrink)

    def _around(self, middle: NDArray[np.floating], reach: NDArray[np.floating]) -> Box:
        """From x and y in the overview, to whole pixels of the picture."""
        middle, reach = (middle + 0.5) * self._shrink, np.maximum(reach * self._shrink, SMALLEST / 2)
        corners = np.round([middle - reach, middle + reach]) / (self.picture.width, self.picture.height)
        return Box(*corners.clip(0, 1).ravel().tolist())


def is_copy(one: Overview, other: Overview) -> bool:
    return agreement(one, other) >= SAME


def agreement(one: Overview, other: Overview) -> float:
    """In the best pose, the worse of the whole and the close-up. The smaller picture sets the detail."""
    if not (one.can_prove and other.can_prove):
        return 0
    small, large = sorted((one, other), key=lambda each: each.picture.width * each.picture.height)
    side = min(WHOLE, one.side, other.side)
    wholes = {pose: _correlation(small.whole(side), pose.of(large.whole(side))) for pose in POSES}
    if max(wholes.values()) < SAME or (box := small.thickest) is None:
        return max(wholes.values())
    crop = _crop(small.picture, box)
    side = min(CLOSE_UP, crop.width, crop.height)
    ours, best = _close_up(crop, side), 0.0
    for pose in sorted(POSES, key=wholes.__getitem__, reverse=True):
        if wholes[pose] > best and best < SAME:
            theirs = pose.of(_close_up(_crop(large.picture, pose.source_of(box)), side))
            # Where neither has any detail, the close-up has nothing to say.
            close = _correlation(ours, theirs) if max(ours[1].mean(), theirs[1].mean()) > 0.1 else 1
            best = max(best, min(wholes[pose], close))
    return best


def _crop(picture: Picture, box: Box) -> Crop:
    x, y = round(box.left * picture.width), round(box.top * picture.height)
    x, y = min(x, picture.width - 1), min(y, picture.height - 1)
    right, bottom = round(box.right * picture.width), round(box.bottom * picture.height)
    return Crop(picture, x, y, max(1, right - x), max(1, bottom - y))


def _close_up(crop: Crop, side: int) -> Grey:
    # Larger than needed, since a pyramid's level can only be cut between its own pixels.
    size = min(crop.width, 4 * side), min(crop.height, 4 * side)
    return _detail(_shrunk(crop.read(0, 0, crop.width, crop.height, size) @ GREY, side))


def _shrunk(grey: NDArray[np.floating], side: int) -> Grey:
    """To a square, by the mean over each new pixel's area."""

    def shares(old: int) -> Grey:
        edges = np.linspace(0, old, side + 1)[:, None]
        return (np.diff((edges - np.arange(old)).clip(0, 1), axis=0) * side / old).astype(np.float32)

    return shares(grey.shape[0]) @ grey.astype(np.float32) @ shares(grey.shape[1]).T


def _detail(grey: Grey) -> Grey:
    """Two planes: the fine pattern at an even strength, and from 0 to 1 whether there is any."""
    fine = ndimage.gaussian_filter(grey, 0.8) - ndimage.gaussian_filter(grey, 2)
    strength = np.sqrt(ndimage.gaussian_filter(fine**2, 2))
    return np.stack([fine / (strength + NOISE), (strength / NOISE - 1).clip(0, 1)])


def _correlation(one: Grey, other: Grey) -> float:
    weights = np.maximum(one[1], other[1])
    ours, theirs = weights * one[0], weights * other[0]
    return float(np.vdot(ours, theirs) / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1e-9))
