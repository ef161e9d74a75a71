import numpy as np
import pytest

from annotations.imaging.picture import Pyramid
from annotations.imaging.slides import Slide
from annotations.imaging.tissue.finding import find_tissue
from classifier.plans.windows import grid_starts
from tests.annotations.imaging.pictures import write_tiled
from tests.annotations.imaging.slide_files import damage
from tests.annotations.imaging.tissue.scenes import (
    TILE,
    TROUBLES,
    bare_glass,
    fields,
    mask_of,
    on_glass,
    pixels_of,
    scene,
)
from tests.shared_data import shared


@pytest.mark.parametrize("trouble", TROUBLES)
def test_every_tile_of_tissue_is_kept_and_no_other(trouble):
    files = [row["file"] for row in fields("epithelium")]
    tissue, glass = scene(files, trouble, seed=107, side=6).judged()
    assert min(len(tissue), len(glass)) >= 2
    assert (tissue.all(), glass.any()) == (True, False)


@pytest.mark.parametrize("scale", [None, 0.25, 2])
def test_noisy_unevenly_lit_glass_is_no_tissue_at_any_scale(scale):
    tissue, glass = on_glass(pixels_of(fields("epithelium")[7]), seed=1).judged(scale, jpeg=False)
    assert (tissue.all(), glass.any()) == (True, False)
    assert mask_of(bare_glass(2, 2, 3), scale).area == 0


@pytest.mark.parametrize("level", [0, 128, 240, 255])
@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (TILE, TILE)])
def test_a_plain_picture_has_none(level, shape):
    assert mask_of(np.full((*shape, 3), level, np.uint8)).area == 0


@pytest.mark.parametrize(("name", "tiles"), [("epithelium", 2), ("carcinoma-224", 1)])
def test_no_field_of_the_benchmarks_loses_a_tile(name, tiles):
    """Every twentieth, and the plainest."""
    rows = fields(name)
    for row in rows[::20] + sorted(rows, key=lambda row: row["file"].stat().st_size)[:10]:
        mask = mask_of(pixels_of(row))
        kept = mask.grid(grid_starts(mask.width, TILE), grid_starts(mask.height, TILE), TILE)
        assert kept.sum() == tiles, row["file"]


def test_a_real_slide_has_its_skin_and_not_its_glass():
    mask = find_tissue(Slide(shared("formats/images/slides/CMU-1-Small-Region.svs")), 0.499)
    epidermis, dermis, glass = (1000, 1700, 100, 100), (1300, 2300, 200, 200), (0, 1300, 500, 1600)
    assert mask.shares([epidermis, dermis, glass]) == pytest.approx([1, 1, 0], abs=0.01)


def test_a_damaged_tile_costs_only_its_own_tissue(tmp_path):
    pixels = np.tile(pixels_of(fields("epithelium")[0]), (4, 3, 1))[:1024, :1024]
    path = write_tiled(tmp_path / "slide.tif", pixels, "", pyramid=True, compression="jpeg", Q=85)
    damage(path, 10, 10, page=1)
    mask = find_tissue(Pyramid(path), 2)
    assert mask.shares([(0, 0, 200, 200), (600, 0, 400, 1000)]) == pytest.approx([0, 1], abs=0.02)
