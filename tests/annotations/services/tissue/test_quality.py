import cv2
import numpy as np
import pytest

from annotations.imaging.slides import Slide
from annotations.services.tissue.quality import Flag, flags_of, with_flags
from tests.annotations.imaging.tissue.scenes import bare_glass, fields, on_glass, pixels_of
from tests.annotations.services.importing.importing import by_hand
from tests.factories import add_image, run_jobs
from tests.shared_data import shared


def flagged(project, pixels, scale=0.5, **edits):
    image = add_image(project, pixels=pixels)
    by_hand(image, None, **edits | ({"microns_per_pixel": scale} if scale else {}))
    run_jobs()
    return flags_of(with_flags(project.images.all()).get(pk=image.pk))


def skin():
    slide = Slide(shared("formats/images/slides/CMU-1-Small-Region.svs"))
    return slide.read(900, 1800, 500, 500, (500, 500))


def tongue():
    return pixels_of(fields("epithelium")[0])


@pytest.mark.parametrize("real", [skin, tongue])
def test_a_blur_of_two_microns_is_flagged_and_a_faded_stain_is_not(project, real):
    assert flagged(project, real()) == []
    assert flagged(project, (255 * (real() / 255) ** 0.3).astype(np.uint8)) == []
    assert flagged(project, cv2.GaussianBlur(real(), (0, 0), 4)) == [Flag.BLURRED]


def test_a_scrap_on_glass_is_nearly_empty_and_a_small_full_field_is_not(project):
    assert flagged(project, bare_glass(0, 2, 2)) == [Flag.NEARLY_EMPTY]
    assert flagged(project, on_glass(skin()[:130, :130], 0, 3, 3).pixels) == [Flag.NEARLY_EMPTY]
    assert flagged(project, skin()[:130, :130]) == []


def test_only_histology_needs_a_scale(project):
    assert flagged(project, skin(), scale=None) == [Flag.NO_SCALE]
    assert flagged(project, bare_glass(0, 1, 1), scale=None, kind="photograph") == []
