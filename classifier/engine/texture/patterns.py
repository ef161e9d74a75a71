"""Uniform, rotation-invariant local binary patterns (Ojala et al. 2002) and contrast, over a grey pyramid.

All arithmetic is in integers, so that flat areas tie exactly and every machine gives the same codes.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Pixels, require_rgb

Grey = NDArray[np.int32]
Codes = NDArray[np.uint8]  # one for each pixel of a grey image

SCALES = 4
LUMA = (77, 150, 29)  # ITU-R BT.601, in 256ths
STEPS = 128  # between two pixels, where a neighbour is interpolated


class Tap(NamedTuple):
    down: int
    right: int
    weight: int


@dataclass(frozen=True)
class Ring:
    """Neighbours on a circle. A pixel's code is how many are no darker than it, if they lie in one arc."""

    points: int
    radius: int

    @property
    def bins(self) -> int:
        return self.points + 2  # arcs of 0 to all points, and one for every other pattern

    @property
    def operations(self) -> int:
        """For each pixel: to interpolate, compare and pack each neighbour, scale the centre, and look up."""
        return sum((2 * len(taps) if len(taps) > 1 else 0) + 3 for taps in self._neighbours) + 2

    def codes(self, grey: Grey) -> Codes:
        (height, width), padded = grey.shape, np.pad(grey, self.radius, mode="reflect")

        def shifted(tap: Tap) -> Grey:
            return padded[self.radius + tap.down :, self.radius + tap.right :][:height, :width]

        centre, pattern = grey * STEPS**2, np.zeros(grey.shape, np.uint16)
        for taps in self._neighbours:
            pattern += pattern
            if len(taps) == 1:
                pattern += shifted(taps[0]) >= grey
            else:
                pattern += sum(shifted(tap) * tap.weight for tap in taps) >= centre
        return self._code_of_pattern.take(pattern)

    @cached_property
    def _neighbours(self) -> list[list[Tap]]:
        angles = [math.tau * point / self.points for point in range(self.points)]
        return [
            [
                Tap(down, right, one * other)
                for down, one in _between(self.radius * math.sin(angle))
                for right, other in _between(self.radius * math.cos(angle))
            ]
            for angle in angles
        ]

    @cached_property
    def _code_of_pattern(self) -> Codes:
        patterns = np.arange(2**self.points)
        turned = (patterns >> 1) | ((patterns & 1) << (self.points - 1))
        one_arc = np.bitwise_count(patterns ^ turned) <= 2
        return np.where(one_arc, np.bitwise_count(patterns), self.bins - 1).astype(np.uint8)


@dataclass(frozen=True)
class Contrast:
    """What patterns ignore: how far a pixel's grey lies from its four neighbours', in powers of two."""

    level: int  # of the pyramid, whose greys are sums of 4 ** level pixels
    bins = 8
    operations = 12

    def codes(self, grey: Grey) -> Codes:
        padded = np.pad(grey, 1, mode="reflect")
        down, across = np.abs(np.diff(padded[:, 1:-1], axis=0)), np.abs(np.diff(padded[1:-1], axis=1))
        step = (down[1:] + down[:-1] + across[:, 1:] + across[:, :-1]) >> (2 * self.level + 1)
        return np.minimum(np.frexp(step + 1)[1] - 1, self.bins - 1).astype(np.uint8)


Coder = Ring | Contrast
RINGS = (Ring(points=8, radius=1), Ring(points=16, radius=2))
CODERS: list[list[Coder]] = [[*RINGS, Contrast(level)] for level in range(SCALES)]


def pyramid(sample: Pixels) -> Iterator[Grey]:
    """Each level holds sums of four, not means, so that nothing is rounded."""
    require_rgb(sample)
    red, green, blue = (sample[..., channel] * np.int32(weight) for channel, weight in enumerate(LUMA))
    grey = (red + green + blue) >> 8
    yield grey
    for _ in range(SCALES - 1):
        grey = grey[:-1:2, :-1:2] + grey[:-1:2, 1::2] + grey[1::2, :-1:2] + grey[1::2, 1::2]
        yield grey


def coded(sample: Pixels) -> list[tuple[Coder, Codes]]:
    return [
        (one, one.codes(grey)) for grey, coders in zip(pyramid(sample), CODERS, strict=True) for one in coders
    ]


def operations(sample: Pixels) -> int:
    """Of `coded`. Integer operations and comparisons count like any others."""
    finest, *coarser = (grey.size for grey in pyramid(sample))
    greying, halving = (2 * len(LUMA) + 1) * finest, 3 * sum(coarser)
    return greying + halving + (finest + sum(coarser)) * sum(one.operations for one in CODERS[0])


def _between(position: float) -> list[tuple[int, int]]:
    """The one or two pixels around a position, with weights that add up to STEPS."""
    pixel, beyond = divmod(round(position * STEPS), STEPS)
    return [(pixel, STEPS - beyond), (pixel + 1, beyond)] if beyond else [(pixel, STEPS)]
