"""A slide as a bag of its tiles' features, which is never in memory all at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.plans.tiling import Places


class Block(NamedTuple):
    """Some neighbouring tiles."""

    places: Places
    features: NDArray[np.float16]  # tiles x features


@dataclass(frozen=True)
class Bag:
    shape: tuple[int, int]  # rows and columns of the slide's grid
    count: int  # of its tiles, at least 1
    blocks: Callable[[], Iterator[Block]]  # each call reads them afresh, in the same order
