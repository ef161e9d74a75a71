import numpy as np
import pytest
from shapely import Polygon, box

from annotations.imaging.mucosa import nearby_mucosa
from tests.classifier.engine.outliner.lessons import InMemory

MUCOSA = (200, 110, 115)
OTHERS = {"tooth": (230, 220, 190), "skin": (205, 160, 120), "glove": (90, 130, 210), "shadow": (40, 15, 15)}
LESION = box(400, 300, 600, 500)


def mouth(left, right):
    pixels = np.full((800, 1000, 3), left, np.uint8)
    pixels[:, 620:] = right
    return InMemory(pixels)


@pytest.mark.parametrize("other", OTHERS)
def test_it_lies_on_mucosa_near_the_lesion_and_holds_a_patch(other):
    region = nearby_mucosa(mouth(OTHERS[other], MUCOSA), LESION, 128)
    left, top, right, bottom = region.bounds
    assert box(615, 0, 1000, 800).covers(region)
    assert 20 < region.distance(LESION) < 60
    assert min(right - left, bottom - top) >= 128


@pytest.mark.parametrize("other", OTHERS)
def test_without_mucosa_there_is_none(other):
    assert nearby_mucosa(mouth(OTHERS[other], OTHERS[other]), LESION, 128) is None


@pytest.mark.parametrize("lesion", [Polygon(), box(0, 0, 1000, 800)])
def test_without_a_lesion_or_room_beside_it_there_is_none(lesion):
    assert nearby_mucosa(mouth(MUCOSA, MUCOSA), lesion, 128) is None


def test_a_small_photograph_gets_what_fits():
    region = nearby_mucosa(InMemory(np.full((90, 120, 3), MUCOSA, np.uint8)), box(40, 30, 80, 60), 128)
    assert box(0, 0, 120, 90).covers(region)
    assert region.disjoint(box(40, 30, 80, 60))
