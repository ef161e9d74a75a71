import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import pyvips
import simplejpeg
from openslide import OpenSlide

from annotations.imaging import mosaic
from annotations.imaging.picture import Crop
from annotations.imaging.sources import opened
from tests.annotations.imaging.pictures import as_picture
from tests.annotations.imaging.slide_files import HEIGHT, KINDS, TILE, WIDTH, grid, slide_of, tissue
from tests.factories import noise
from tests.shared_data import shared

SIZE = (64, 64)


def differences(picture, boxes, size):
    """For each box, from what `read` gives."""
    found = picture.read_many(boxes, size)
    return np.array(
        [one.astype(int) - picture.read(*box, size) for box, one in zip(boxes, found, strict=True)]
    )


def counted(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(1) or real(*given, **named))
    return calls


@pytest.mark.parametrize("kind", KINDS)
def test_boxes_agree_with_read_at_any_scale_and_out_to_the_last_pixel(kind, tmp_path):
    picture = slide_of(kind, tmp_path)
    assert not differences(picture, [*grid(64)[::7], (WIDTH - 64, HEIGHT - 64, 64, 64)], SIZE).any()
    for side in (70, 101, 122, 127, 128, 139, 255):
        boxes = [*grid(side)[::9], (WIDTH - side, HEIGHT - side, side, side)]
        assert abs(differences(picture, boxes, SIZE)).mean(axis=(1, 2, 3)).max() < (
            2.5 if side < 200 else 4
        ), side
    assert abs(differences(picture, [(0, 0, WIDTH, HEIGHT), (5, 9, 700, 400)], (100, 80))).mean() < 4


@pytest.mark.parametrize(
    "name", ["CMU-1-Small-Region.svs", "tcga-cr-7395-jpeg2000.svs", "DERIVED_cmu-subifd.ome.tif"]
)
def test_real_slides_agree_with_read(name):
    with opened({name: shared(f"formats/images/slides/{name}")}) as prepared:
        for side in (224, 243, 443, 448):
            found = differences(
                prepared.picture, [(1001, 900 + side * row, side, side) for row in (0, 1)], (224, 224)
            )
            assert abs(found).mean(axis=(1, 2, 3)).max() < (7 if side > 400 else 1.5), side
            assert abs(found.mean(axis=(1, 2))).max() < 0.5, side


def test_a_dicom_slide_agrees_with_read():
    files = {path.name: path for path in shared("formats/images/slides/dicom-series").iterdir()}
    with opened(files) as prepared:
        assert not differences(
            prepared.picture, grid(8, prepared.facts.width, prepared.facts.height), (8, 8)
        ).any()


@pytest.mark.parametrize("kind", ["rgb", "profile", "subsampled", "generic", "stored jpeg"])
def test_each_jpeg_tile_is_decoded_once_and_no_box_is_left_to_read(kind, tmp_path, monkeypatch):
    picture = slide_of(kind, tmp_path)
    decoded, read = counted(monkeypatch, simplejpeg, "decode_jpeg"), counted(monkeypatch, picture, "read")
    list(picture.read_many(grid(100, 5 * TILE, 4 * TILE), SIZE))
    assert (len(decoded), len(read)) == (5 * 4, 0)


def test_another_format_is_read_in_blocks(tmp_path, monkeypatch):
    picture, regions = slide_of("deflate", tmp_path), counted(monkeypatch, OpenSlide, "read_region")
    assert len(list(picture.read_many(grid(100), SIZE))) == 70
    assert len(regions) == 4


@pytest.mark.parametrize("kind", ["profile", "deflate", "stored jpeg", "stored deflate"])
def test_a_boxs_pixels_depend_on_no_other_box_or_thread(kind, tmp_path, monkeypatch):
    picture, boxes = slide_of(kind, tmp_path), grid(127)[::3]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda box: next(picture.read_many([box], SIZE)), boxes))
    assert np.array_equal(list(picture.read_many(boxes, SIZE)), alone)
    monkeypatch.setattr(mosaic, "BOXES_AHEAD", 5)
    monkeypatch.setattr(mosaic, "MAX_BYTES_HELD", 30_000)
    assert np.array_equal(list(picture.read_many(boxes[::-1] * 2, SIZE)), alone[::-1] * 2)


def test_detail_too_fine_for_the_smaller_picture_leaves_no_false_pattern(tmp_path):
    stripes = np.zeros((200, 200, 3), np.uint8)
    stripes[:, ::2] = 200
    (pixels,) = as_picture(stripes, tmp_path / "stripes.tif").read_many([(10, 10, 110, 110)], SIZE)
    assert abs(pixels[:, 3:-3].astype(int) - 100).max() < 5


def test_changing_a_box_changes_no_later_one(tmp_path):
    picture = as_picture(noise(64, 64), tmp_path / "small.tif")
    boxes = picture.read_many([(0, 0, 64, 64)] * 2, SIZE)
    next(boxes)[:] = 0
    assert np.array_equal(next(boxes), picture.read(0, 0, 64, 64, SIZE))


def test_a_crop_is_read_from_its_own_corner(tmp_path):
    crop = Crop(slide_of("deflate", tmp_path), 300, 200, 100, 100)
    assert np.array_equal(next(crop.read_many([(10, 20, 64, 64)], SIZE)), tissue()[220:284, 310:374])


@pytest.mark.parametrize(("passes", "room"), [(1, mosaic.MAX_BYTES_HELD), (2, 500_000)])
def test_only_a_small_part_of_a_slide_is_held_at_once(passes, room, tmp_path, monkeypatch):
    picture = slide_of("rgb", tmp_path)
    monkeypatch.setattr(mosaic, "MAX_BYTES_HELD", room)
    next(picture.read_many(grid(64)[:1], SIZE))
    tracemalloc.start()
    for _pixels in picture.read_many(grid(100) * passes, SIZE):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < WIDTH * HEIGHT * 3 / 2.5


@pytest.mark.parametrize("kind", ["stored jpeg", "stored deflate"])
def test_read_gives_a_stored_pyramids_pixels_as_libvips_does_since_models_learnt_from_those(kind, tmp_path):
    picture = slide_of(kind, tmp_path)
    for page, (x, y, width, height) in [(0, (99, 50, 101, 90)), (1, (801, 600, 202, 177))]:
        level = pyvips.Image.tiffload(str(tmp_path / "slide.tif"), page=page)
        view = level.crop(x >> page, y >> page, width >> page, height >> page)
        expected = view.resize(64 / view.width, vscale=64 / view.height).numpy()
        assert np.array_equal(picture.read(x, y, width, height, SIZE), expected)
