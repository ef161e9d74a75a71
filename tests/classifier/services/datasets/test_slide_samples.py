"""Which slides a plan takes, at which scale, and what is frozen of them."""

import numpy as np
import pytest
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.models import Image
from annotations.services.records.sightings import record_sightings
from annotations.services.tissue.corrections import draw_tissue
from annotations.services.tissue.masks import tissue_of
from classifier.plans.errors import PlanError
from classifier.plans.tiling import Tiling
from classifier.services.datasets import slide_samples
from classifier.services.datasets.freezing import freeze
from classifier.services.datasets.planning import make_plan
from classifier.services.datasets.sampling import select_samples
from classifier.services.training import forecast as forecasting
from tests.classifier.cohort import SIDE
from tests.classifier.slides import TISSUE, add_slide, add_slides


def selected(project, **options):
    return select_samples(project, make_plan(project, **{"recipe": "slide", "size": SIDE} | options))


def test_a_slide_is_one_sample_whose_tiles_span_the_same_microns_at_any_scale(project):
    add_slide(project, "Usual", False)
    add_slide(project, "Fine", True, 1, microns=0.25)
    usual, fine = selected(project, microns=0.5).samples
    assert (usual.tiling.side, usual.window, usual.tiles) == (SIDE, usual.tiling.window, len(TISSUE))
    assert list(map(tuple, usual.tiling.places)) == TISSUE
    assert (fine.tiling.side, fine.tiling.kept.shape) == (2 * SIDE, (3, 3))


@pytest.mark.parametrize("samples", ["slides", "grid"])
def test_a_chosen_scale_leaves_out_the_images_that_cannot_be_read_at_it(project, samples):
    for mark, microns in enumerate([0.7, 0.8, None]):
        add_slide(project, f"P{mark}", False, mark, microns=microns)
    chosen = selected(project, recipe=None, samples=samples, microns=0.5)
    assert {one.image.microns_per_pixel for one in chosen.samples} == {0.7}
    assert (chosen.microns_per_pixel, chosen.left_out["coarse"], chosen.left_out["no_scale"]) == (0.5, 1, 1)
    assert len({one.image for one in selected(project, recipe=None, samples=samples, microns=0).samples}) == 3
    with pytest.raises(PlanError, match=r"much coarser than 0\.25 microns per pixel\. Choose 0\.7 or more"):
        selected(project, recipe=None, samples=samples, microns=0.25)


def test_slides_without_a_scale_are_taken_as_they_are_unless_one_is_asked_for(project):
    add_slide(project, "P0", False, microns=None)
    assert selected(project).microns_per_pixel is None
    with pytest.raises(PlanError, match="No image has a scale"):
        selected(project, microns=0.5)


def test_one_slide_with_a_scale_does_not_push_out_the_many_without(project):
    for mark, microns in enumerate([0.5, None, None]):
        add_slide(project, f"P{mark}", False, mark, microns=microns)
    assert len(selected(project).samples) == 3


@pytest.mark.parametrize("samples", ["slides", "grid"])
def test_a_slide_that_was_emptied_by_hand_still_counts_as_corrected(project, lead, samples):
    _, emptied = add_slides(project, 2)
    record_sightings(lead, [emptied.case])
    everything = to_geojson(box(0, 0, emptied.width, emptied.height))
    draw_tissue(image=emptied, geometry=everything, add=False, author=lead)
    dataset = freeze(project, selected(project, recipe=None, samples=samples))
    assert not dataset.samples.filter(image=emptied).exists()
    assert (dataset.corrected_images, dataset.guided_unblinded) == (1, True)


def test_bare_glass_is_counted_and_the_limits_are_refused(project, monkeypatch):
    add_slides(project, 2)
    add_slide(project, "Glass", False, places=[])
    assert +selected(project).left_out == {"no_tissue": 1}
    monkeypatch.setattr(slide_samples, "MAX_TILES", len(TISSUE) - 1)
    with pytest.raises(PlanError, match="too many tiles: one slide can have 11"):
        selected(project)
    monkeypatch.setattr(slide_samples, "MAX_SLIDES", 2)
    with pytest.raises(PlanError, match="3 slides, and the most is 2"):
        selected(project)


def test_the_fingerprint_tells_one_tile_more_or_less(project):
    add_slides(project, 1)
    first, again, other = (selected(project) for _ in range(3))
    tiling = other.samples[0].tiling
    tiling.kept[TISSUE[0]] = False
    other.samples[0].stored_tiling = tiling.to_bytes()
    assert freeze(project, first).sha256 == freeze(project, again).sha256 != freeze(project, other).sha256


@pytest.mark.parametrize(
    ("facts", "samples", "microns"),
    [
        ({"width": 3136, "pyramid": ""}, "slides", 0.5),
        ({"width": 3136, "pyramid": "", "microns_per_pixel": 1}, "slides", 0),
        ({"width": 40_000, "microns_per_pixel": None}, "slides", 0),
        ({"width": 5760}, "grid", 0),
        ({"width": 2048, "pyramid": ""}, "grid", 0),
        ({"width": 4080, "pyramid": "", "microns_per_pixel": None}, "grid", 0),
    ],
)
def test_scans_are_told_from_camera_fields(project, facts, samples, microns):
    add_slides(project, 1)
    Image.objects.update(height=1536, **facts)
    assert (make_plan(project).samples, make_plan(project).microns) == (samples, microns)
    assert make_plan(project, recipe="probe").samples == "grid"


def test_the_forecast_tiles_only_a_few_slides_and_scales_them_up(project, monkeypatch):
    for image in add_slides(project, 4):
        tissue_of(image)
    add_slide(project, "No scale", False, 9, microns=None)
    monkeypatch.setattr(forecasting, "MOST_COUNTED", 2)
    found = forecasting.forecast(project, make_plan(project, recipe="slide", size=SIDE))
    assert (len(found.counted), found.is_rough, found.off_scale) == (2, True, 1)
    assert (found.embedding.slides, found.embedding.tiles) == (4, pytest.approx(4 * len(TISSUE), abs=2))


def test_a_stored_tiling_reads_back_whole_or_not_at_all():
    tiling = Tiling(448, np.random.default_rng(0).random((37, 51)) < 0.3)
    back = Tiling.from_bytes(stored := tiling.to_bytes())
    assert (back.side, back.kept.tolist()) == (448, tiling.kept.tolist())
    for damaged in (stored[:5], stored[:-40], b"\x02" + stored[1:]):
        with pytest.raises(ValueError, match="not a tiling"):
            Tiling.from_bytes(damaged)
