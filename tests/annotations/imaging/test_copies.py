import numpy as np
import pytest
from PIL import Image as Pillow

from annotations.imaging.copies import Overview, is_copy
from annotations.imaging.copy_search import CopySearch
from annotations.imaging.fingerprint import fingerprint
from tests.annotations.imaging.pictures import as_picture, on_glass, on_real_glass, saved_again, scene
from tests.shared_data import shared


@pytest.fixture
def pictures(tmp_path):
    return lambda *each: [as_picture(pixels, tmp_path / f"{at}.tif") for at, pixels in enumerate(each)]


def fields(count):
    files = sorted(shared("carcinoma-224/images").glob("*.jpg"))[::23][:count]
    return [np.asarray(Pillow.open(file).convert("RGB")) for file in files]


def in_a_corner(pixels):
    slide = np.full((600, 800, 3), 240, np.uint8)
    slide[50:140, 100:220] = pixels
    slide[400:, 500:] = 90 + scene(99, 300, 200)[..., :1] // 2  # the same label on every slide
    return slide


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_tissue_decides_in_every_pose_and_a_shared_label_does_not(orientation, pictures):
    one, other = (in_a_corner(scene(seed, 120, 90) // 2 + np.uint8([120, 0, 100])) for seed in (1, 2))
    original, copy, stranger = map(
        Overview, pictures(one, *(saved_again(pixels, orientation, 0.6) for pixels in (one, other)))
    )
    assert is_copy(original, copy)
    assert is_copy(copy, original)
    assert not is_copy(original, stranger)


@pytest.mark.parametrize(
    ("place", "scale"),
    [
        (lambda field, _seed: on_glass(field, 80, 800, 600), 0.7),
        (lambda field, seed: on_real_glass(field, 40, seed, 1, 480, 360), 0.6),
        (lambda field, seed: on_real_glass(field, 50, seed, 3, 480, 360), 0.6),
    ],
    ids=["plain glass", "noisy glass", "three pieces"],
)
def test_among_small_biopsies_of_one_shape_only_the_copies_are_listed(place, scale, pictures):
    slides = [place(field, seed) for seed, field in enumerate(fields(16))]
    each = pictures(*slides, *(saved_again(slides[at], at + 1, scale) for at in range(8)))
    pairs = CopySearch(each.__getitem__).matches([fingerprint(one) for one in each], 0)
    assert {(one.earlier, one.later, one.is_copy) for one in pairs} == {
        (at, 16 + at, True) for at in range(8)
    }


def test_a_control_tissue_that_two_slides_share_does_not_make_them_copies(pictures):
    one, other = (on_glass(scene(1) // 2, 120, 600, 400) for _slide in range(2))
    one[40:120, 40:120], other[40:120, 40:120] = scene(2, 80, 80) // 2, scene(3, 80, 80) // 2
    assert not is_copy(*map(Overview, pictures(one, other)))


def test_a_speck_and_a_mask_hold_too_little_to_prove_a_copy(pictures):
    speck = on_glass(scene(1), 6, 400, 300)
    mask = np.repeat((scene(1, 200, 150)[..., :1] > 128).astype(np.uint8) * 255, 3, axis=2)
    for one in map(Overview, pictures(speck, mask)):
        assert not is_copy(one, one)
