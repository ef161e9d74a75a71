from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.ndimage import convolve, gaussian_filter

from classifier.engine.finetune.augment import Changes, augmented, colour_jittered, stain_jittered

SIDE = 128


def only(**chosen):
    nothing = {
        "flips": [1, 1],
        "shifts": [0, 0],
        "angles": [0],
        "scales": [1],
        "sharpness": [0],
        "elastic": [0],
    }
    rows = {name: np.float32([values]) for name, values in (nothing | chosen).items()}
    return replace(Changes.draw(1, np.random.default_rng(0)), **rows)


@pytest.fixture
def picture():
    return torch.from_numpy(np.random.default_rng(1).uniform(100, 140, (1, 3, SIDE, SIDE))).float()


def test_no_change_leaves_a_sample_as_it_is(picture):
    torch.testing.assert_close(augmented(picture, only()), picture, atol=0.01, rtol=0)


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"flips": [-1, 1]}, lambda picture: picture.flip(3)),
        ({"flips": [1, -1]}, lambda picture: picture.flip(2)),
        ({"angles": [np.pi / 2]}, lambda picture: picture.rot90(1, (2, 3))),
    ],
)
def test_flips_and_turns_move_whole_pixels(picture, chosen, expected):
    torch.testing.assert_close(augmented(picture, only(**chosen)), expected(picture), atol=0.01, rtol=0)


def test_a_shift_moves_by_pixels_and_mirrors_what_it_uncovers(picture):
    shifted = augmented(picture, only(shifts=[50 / SIDE, 0]))
    torch.testing.assert_close(shifted[..., 50:], picture[..., :-50], atol=0.01, rtol=0)
    torch.testing.assert_close(shifted[..., :50], picture[..., :50].flip(3), atol=0.01, rtol=0)


def test_scale_changes_the_area_of_a_square():
    square = torch.zeros(1, 1, SIDE, SIDE)
    square[..., 44:84, 44:84] = 1
    assert float(augmented(square, only(scales=[1.5])).sum()) == pytest.approx(60 * 60, rel=0.01)


def test_sharpening_blends_with_the_published_kernel(picture):
    kernel = np.full((3, 3), -1.0)
    kernel[1, 1] = 8 + 1.25
    plane = picture[0, 1].numpy()
    expected = (0.6 * plane + 0.4 * convolve(plane, kernel, mode="nearest")).clip(0, 255)
    found = augmented(picture, only(sharpness=[0.4], lightness=[1.25]))
    np.testing.assert_allclose(found[0, 1], expected, atol=0.02)


def test_the_elastic_field_is_blurred_noise_times_alpha():
    columns = torch.arange(SIDE).float().expand(1, 1, SIDE, SIDE)
    changes, inner = only(elastic=[80]), np.s_[25:-25, 25:-25]
    moved = (augmented(columns, changes) - columns)[0, 0].numpy()
    expected = 80 * gaussian_filter(changes.noise[0, 0], 5)
    assert expected[inner].std() > 1
    np.testing.assert_allclose(moved[inner], expected[inner], atol=0.02)


def test_each_sample_of_a_batch_gets_its_own_changes(picture):
    changes = Changes.draw(4, np.random.default_rng(2))
    together = augmented(picture.expand(4, -1, -1, -1), changes)
    third = Changes(**{name: rows[2:3] for name, rows in vars(changes).items()})
    torch.testing.assert_close(together[2:3], augmented(picture, third), atol=0.05, rtol=0)
    assert not torch.allclose(together[0], together[1], atol=1)


def test_stain_jitter_changes_tissue_and_leaves_glass_white(picture):
    picture[..., :10] = 255
    jittered = stain_jittered(picture, np.array([[0.8, -0.9, 0.5, 0]]))
    torch.testing.assert_close(jittered[..., :10], picture[..., :10])
    assert (jittered - picture)[..., 10:].abs().mean() > 2


def test_colour_jitter_scales_each_channel_of_a_sample_evenly(picture):
    gains = (colour_jittered(picture, np.array([[0.8, -0.9, 0.5, 1]])) / picture).flatten(2)
    assert gains.std(dim=2).max() < 1e-5
    assert gains.mean(dim=2).std() > 0.005
