import io

import numpy as np
import pytest
from PIL import Image as Pillow

from annotations.imaging.normalise import write_pyramid
from annotations.imaging.picture import TILE_SIZE, Pyramid, count_levels
from tests.factories import noise


def picture_from(pixels, folder):
    Pillow.fromarray(pixels).save(folder / "source.png")
    write_pyramid(folder / "source.png", folder / "pyramid.tif")
    return Pyramid(folder / "pyramid.tif")


def test_a_sample_has_the_originals_exact_pixels(tmp_path):
    pixels = noise(700, 600)
    sample = picture_from(pixels, tmp_path).read(400, 350, 224, 224, (224, 224))
    assert np.array_equal(sample, pixels[350:574, 400:624])


@pytest.mark.parametrize("size", [(512, 512), (513, 300), (1025, 1025), (1026, 40), (3000, 3), (1, 1)])
def test_the_smallest_level_that_the_viewer_asks_for_exists(size, tmp_path):
    picture, levels = picture_from(noise(*size), tmp_path), count_levels(*size)
    assert picture.tile(levels - 1, 0, 0) is not None


def test_a_mark_lands_in_the_right_place_of_a_smaller_levels_tile(tmp_path):
    pixels = np.zeros((900, 1400, 3), np.uint8)
    pixels[600:640, 1200:1240] = 255
    picture = picture_from(pixels, tmp_path)
    rows, columns = np.nonzero(np.array(Pillow.open(io.BytesIO(picture.tile(1, 1, 0))).convert("L")) > 128)
    assert (rows.min(), columns.min() + TILE_SIZE) == (300, 600)
    assert picture.tile(1, 2, 0) is None
