import numpy as np
import pytest

from annotations.imaging.tissue.mask import TissueMask

# Neither side is a whole number of cells.
MASK = TissueMask(101, 75, 8, np.random.default_rng(0).random((10, 13)) < 0.15)
PIXELS = MASK.cells.repeat(8, axis=0).repeat(8, axis=1)[:75, :101]


def test_areas_and_shares_are_those_of_the_pixels():
    boxes = [(0, 0, 101, 75), (3, 5, 2, 1), (17, 9, 40, 33), (90, 60, 11, 15)]
    assert MASK.area == PIXELS.sum()
    assert MASK.shares(boxes) == pytest.approx([PIXELS[y : y + h, x : x + w].mean() for x, y, w, h in boxes])


def test_a_tile_needs_a_tenth_of_tissue():
    shares = PIXELS[:65, :91].reshape(5, 13, 7, 13).mean(axis=(1, 3))
    assert 0 < (shares >= 0.1).sum() < (shares > 0).sum()
    assert MASK.tiles(13).tolist() == (shares >= 0.1).tolist()
    assert MASK.tiles(80).shape == (0, 1)


def test_a_picture_that_is_one_tile_needs_only_some_tissue():
    cells = np.zeros((8, 8), bool)
    assert not TissueMask(64, 64, 8, cells.copy()).tiles(64).item()
    cells[0, 0] = True
    assert TissueMask(64, 64, 8, cells).tiles(64).item()


def test_it_is_stored_whole_and_anything_else_is_refused():
    stored = MASK.to_bytes()
    read = TissueMask.from_bytes(stored)
    assert (read.width, read.height, read.cell, read.cells.tolist()) == (101, 75, 8, MASK.cells.tolist())
    for other in (b"", stored[:20], b"\x02" + stored[1:], stored[:9] + bytes(4) + stored[13:]):
        with pytest.raises(ValueError, match="not a tissue mask"):
            TissueMask.from_bytes(other)
