"""Which window of a picture is prepared for the part in view. SAM sees any window at the same size."""

import numpy as np
from numpy.typing import ArrayLike

from annotations.imaging.picture import Box

# A window's side, of the view's. The first leaves room to pan, and the second to zoom in.
ROOM, COARSEST = 1.5, 2.5
SMALLEST_SIDE = 512
# What stands for the view where none is given: some times the marks' span, and for clicks alone no less
# than takes in most photographs whole.
AROUND_MARKS, AROUND_CLICKS = 4, 4096


def view_of(points: ArrayLike, width: int, height: int) -> Box:
    """The least box of whole pixels, inside the picture, that holds the points."""
    held = np.reshape(points, (-1, 2))
    low = np.clip(np.floor(held.min(axis=0)), 0, (width - 1, height - 1))
    high = np.clip(np.ceil(held.max(axis=0)), low + 1, (width, height))
    x, y, across, down = map(int, (*low, *high - low))
    return x, y, across, down


def view_around(marked: Box, width: int, height: int, *, boxed: bool) -> Box:
    return _square(marked, max(AROUND_MARKS * max(marked[2:]), 0 if boxed else AROUND_CLICKS), width, height)


def window_for(view: Box, width: int, height: int) -> Box:
    """The whole picture, unless that is much more than the view needs."""
    whole = (0, 0, width, height)
    return whole if serves(whole, view) else _square(view, round(ROOM * _side(view)), width, height)


def serves(window: Box, view: Box) -> bool:
    covers = all(
        window[axis] <= view[axis] and view[axis] + view[axis + 2] <= window[axis] + window[axis + 2]
        for axis in (0, 1)
    )
    return covers and max(window[2:]) <= COARSEST * _side(view)


def _side(view: Box) -> int:
    return max(*view[2:], SMALLEST_SIDE)


def _square(around: Box, side: int, width: int, height: int) -> Box:
    """Moved, and if need be cut, to lie inside the picture."""
    across, down = min(side, width), min(side, height)
    x = min(max(around[0] + (around[2] - across) // 2, 0), width - across)
    y = min(max(around[1] + (around[3] - down) // 2, 0), height - down)
    return x, y, across, down
