from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import pyvips
from openslide import OpenSlideError

from annotations.imaging.picture import STRIPE_GREYS, UnreadableTile
from tests.annotations.imaging.pictures import from_jpeg
from tests.annotations.imaging.slide_files import TILE, grid, slide_of, tissue

SIZE, POINT = (64, 64), (300, 150)
DAMAGED, WHOLE = (270, 140, 64, 64), (600, 500, 64, 64)

every_kind = pytest.mark.parametrize(
    "kind", ["rgb", "subsampled", "deflate", "stored jpeg", "stored deflate"]
)


def read_or_none(picture, box):
    try:
        return picture.read(*box, SIZE)
    except UnreadableTile:
        return None


@every_kind
def test_a_damaged_tile_is_refused_each_time_and_spoils_nothing_for_any_thread(kind, tmp_path):
    picture = slide_of(kind, tmp_path, damaged=POINT)
    expected = picture.read(*WHOLE, SIZE)
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda box: read_or_none(picture, box), [DAMAGED, WHOLE] * 12))
    assert all(one is None for one in found[::2])
    assert all(np.array_equal(one, expected) for one in found[1::2])


@every_kind
def test_only_the_boxes_on_a_damaged_tile_are_skipped(kind, tmp_path):
    picture, boxes = slide_of(kind, tmp_path, damaged=POINT), grid(64, 640, 320)
    found = dict(zip(boxes, picture.read_many(boxes, SIZE, skip_damaged=True), strict=True))
    skipped = {(x, y) for (x, y, *_), pixels in found.items() if pixels is None}
    assert skipped == {(x, y) for x in (256, 320) for y in (128, 192)}
    assert abs(found[192, 128, 64, 64].astype(int) - tissue()[128:192, 192:256]).mean() < 3
    with pytest.raises(UnreadableTile, match="damaged"):
        list(picture.read_many(boxes, SIZE))


def test_damage_is_noticed_at_half_size_too(tmp_path):
    picture = slide_of("rgb", tmp_path, damaged=POINT)
    found = picture.read_many(grid(TILE), SIZE, skip_damaged=True)
    assert [box for box, one in zip(grid(TILE), found, strict=True) if one is None] == [
        (256, 128, TILE, TILE)
    ]


@every_kind
def test_the_viewer_shows_stripes_over_the_damage_and_the_tissue_around_it(kind, tmp_path):
    shown = from_jpeg(slide_of(kind, tmp_path, damaged=POINT).tile(0, 0, 0))
    expected = tissue()[:512, :512].astype(int)
    assert np.percentile(shown[128:256, 256:384], (25, 75)) == pytest.approx(STRIPE_GREYS, abs=5)
    shown[128:256, 256:384] = expected[128:256, 256:384]
    assert abs(shown - expected).mean() < 3


def test_a_damaged_slide_still_has_a_thumbnail(tmp_path):
    whole = from_jpeg(slide_of("rgb", tmp_path).thumbnail(200))
    damaged = from_jpeg(slide_of("rgb", tmp_path, damaged=POINT).thumbnail(200))
    assert abs(damaged - whole)[80:].mean() < 6 < abs(damaged - whole)[:80].mean()


@pytest.mark.parametrize("kind", ["rgb", "deflate", "stored jpeg", "stored deflate"])
def test_a_file_that_has_gone_does_not_pass_for_damaged_tiles(kind, tmp_path):
    picture = slide_of(kind, tmp_path)
    (tmp_path / "slide.tif").write_bytes(b"")
    with pytest.raises((OpenSlideError, pyvips.Error)):
        list(picture.read_many(grid(64), SIZE, skip_damaged=True))
