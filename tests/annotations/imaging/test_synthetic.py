import cv2
import numpy as np
import pytest
from shapely import LineString, Point, Polygon, box

from annotations.imaging.synthetic.epithelium import draw_epithelium
from annotations.imaging.synthetic.mouth import draw_mouth

CASES = [(0, 0.0), (1, 0.5), (2, 1.0)]


def pixels_within(pixels, outline):
    mask = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.rint(outline).astype(np.int32)], 1)
    return pixels[mask > 0].astype(float)


@pytest.mark.parametrize("draw", [draw_epithelium, draw_mouth])
def test_the_seed_decides_the_picture(draw):
    first, again, other = (draw(seed, 0.5, width=640, height=480).pixels for seed in (1, 1, 2))
    assert first.shape == (480, 640, 3)
    assert first.dtype == np.uint8
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("seed", "severity"), CASES)
def test_the_border_crosses_the_picture_under_a_valid_epithelium(seed, severity):
    section = draw_epithelium(seed, severity)
    epithelium, border = Polygon(section.epithelium), LineString(section.border)
    assert epithelium.is_valid
    assert len(section.epithelium) <= 150
    assert box(0, 0, 1280, 960).covers(epithelium)
    assert (section.border[0][0], section.border[-1][0]) == (0, 1279)
    assert epithelium.exterior.buffer(4).covers(border)
    x, y = min(section.border[1:-1], key=lambda point: point[1])
    assert epithelium.contains(Point(x, y - 30))


def test_dysplasia_fills_the_epithelium_with_nuclei():
    def nuclear_share(severity):
        section = draw_epithelium(3, severity)
        red = pixels_within(section.pixels, section.epithelium)[:, 0]
        return np.mean(red < 0.7 * np.percentile(red, 80))

    assert 1.2 * nuclear_share(0) < nuclear_share(0.5) < nuclear_share(1) / 1.2


def test_stain_tints_the_section_and_leaves_its_shape():
    pink, blue = draw_epithelium(4, 0.5, stain=-1), draw_epithelium(4, 0.5, stain=1)
    assert pink.epithelium == blue.epithelium
    assert pink.pixels[..., 0].mean() > blue.pixels[..., 0].mean() + 10
    assert pink.pixels[..., 2].mean() < blue.pixels[..., 2].mean()


@pytest.mark.parametrize(("seed", "severity"), CASES)
def test_lesion_and_normal_mucosa_lie_apart_and_hold_patches(seed, severity):
    photograph = draw_mouth(seed, severity)
    assert Polygon(photograph.lesion).disjoint(Polygon(photograph.normal))
    for outline in (photograph.lesion, photograph.normal):
        region = Polygon(outline)
        assert region.is_valid
        assert len(outline) <= 80
        assert box(0, 0, 1200, 900).covers(region)
        assert region.area > 6 * 128**2


def test_a_mild_lesion_is_white_and_a_severe_one_is_speckled_with_red():
    def paleness(pixels, outline):
        red, green, _ = pixels_within(pixels, outline).T
        return green / red

    mild, severe = draw_mouth(5, 0), draw_mouth(5, 1)
    healthy = paleness(mild.pixels, mild.normal).mean()
    assert paleness(mild.pixels, mild.lesion).mean() > healthy + 0.04
    assert np.mean(paleness(mild.pixels, mild.lesion) < healthy - 0.15) < 0.05
    assert np.mean(paleness(severe.pixels, severe.lesion) < healthy - 0.15) > 0.15
