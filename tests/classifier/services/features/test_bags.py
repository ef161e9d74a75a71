from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage

from annotations.storage import picture_of
from classifier.engine.backbones.networks import FrozenNetwork
from classifier.engine.errors import EngineError
from classifier.models import SlideFeatures
from classifier.plans.backbones import BACKBONES
from classifier.services.features import bags
from classifier.services.features.bags import NoFeatures, SlideBags
from classifier.services.features.stored import StoredSlide
from oralsite.files.storage import names_under
from tests.classifier.services.features.tilings import tiling_at, whole
from tests.classifier.slides import SIDE, TISSUE, add_slide, damage


@pytest.fixture
def slide(project):
    return add_slide(project, "P1", True)


def bag_of(slide, plan, places=TISSUE):
    return SlideBags(slide.project_id, plan).of(slide, tiling_at(places))


def files_of(slide):
    return [Path(default_storage.path(name)) for name in sorted(names_under(SlideFeatures.folder_of(slide)))]


def test_each_tile_has_the_features_of_its_own_pixels(slide, plan):
    store = SlideBags(slide.project_id, plan)
    places, features = whole(store.of(slide, tiling_at()))
    tiles = [picture_of(slide).read(c * SIDE, r * SIDE, SIDE, SIDE, (SIDE, SIDE)) for r, c in TISSUE]
    expected = np.mean(list(store.network.feature_maps(tiles)), axis=(1, 2))
    assert places == TISSUE
    assert features.dtype == np.float16
    np.testing.assert_allclose(features, expected, rtol=2e-3, atol=2e-3)
    assert not np.allclose(features[0], features[-1], atol=0.1)
    assert store.facts["initial_weights"] == store.network.record


def test_stored_features_need_no_network(slide, plan, monkeypatch):
    first = SlideBags(slide.project_id, plan)
    _, features = whole(first.of(slide, tiling_at()))
    monkeypatch.delattr(bags, "load_frozen_network")
    second = SlideBags(slide.project_id, plan.with_options(seed=5, pooling="last"))
    assert (whole(second.of(slide, tiling_at()))[1] == features).all()
    assert second.facts == first.facts


@pytest.mark.parametrize("change", [{"views": 2}, {"size": 16}])
def test_another_encoder_or_scale_has_its_own_features(slide, plan, embedded, change):
    bag_of(slide, plan, TISSUE[:1])
    bag_of(slide, plan.with_options(**change), TISSUE[:1])
    assert embedded == TISSUE[:1] * 2


def test_a_network_that_is_built_differently_embeds_again(slide, plan, embedded, monkeypatch):
    bag_of(slide, plan, TISSUE[:1])
    monkeypatch.setitem(BACKBONES, "resnet18", replace(BACKBONES["resnet18"], mean=(0.5, 0.5, 0.5)))
    bag_of(slide, plan, TISSUE[:1])
    assert embedded == TISSUE[:1] * 2


def test_corrected_tissue_embeds_only_what_was_added(slide, plan, embedded):
    before = bag_of(slide, plan)
    corrected = sorted([*TISSUE[1:], (0, 0), (5, 5)])
    embedded.clear()
    assert whole(bag_of(slide, plan, corrected))[0] == corrected
    assert whole(before)[0] == TISSUE
    assert sorted(embedded) == [(0, 0), (5, 5)]


def test_an_interrupted_slide_goes_on_from_its_last_block(slide, plan, embedded, monkeypatch):
    write = StoredSlide.write

    def write_and_die(self, block):
        write(self, block)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(StoredSlide, "write", write_and_die)
        bag_of(slide, plan)
    embedded.clear()
    assert whole(bag_of(slide, plan))[0] == TISSUE
    assert sorted(embedded) == [(row, column) for row, column in TISSUE if max(row, column) >= 3]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("harm", [Path.unlink, flip_a_bit, lambda path: path.write_bytes(b"")])
def test_a_lost_or_damaged_block_is_made_again(slide, plan, embedded, harm):
    _, features = whole(bag_of(slide, plan))
    harm(files_of(slide)[0])
    embedded.clear()
    np.testing.assert_allclose(whole(bag_of(slide, plan))[1], features, rtol=2e-3, atol=2e-3)
    assert sorted(embedded) == [(1, 1), (1, 2), (2, 1), (2, 2)]


def test_damaged_tiles_are_skipped_counted_and_not_tried_again(slide, plan, embedded, monkeypatch):
    _, features = whole(SlideBags(slide.project_id, plan).of_picture(picture_of(slide), tiling_at()))
    lost = [(1, 1), (1, 3), (2, 3), (3, 3), (4, 3)]  # two whole blocks, the last among them
    damage(monkeypatch, lost)
    places, left = whole(bag_of(slide, plan))
    assert places == [place for place in TISSUE if place not in lost]
    np.testing.assert_allclose(left, features[[place not in lost for place in TISSUE]], rtol=2e-3, atol=2e-3)
    assert slide.features.get().damaged_tiles == 5
    embedded.clear()
    with pytest.raises(NoFeatures, match=slide.name):
        bag_of(slide, plan, lost)
    assert not embedded


def test_a_picture_that_is_no_record_stores_nothing(slide, plan):
    bag = SlideBags(slide.project_id, plan).of_picture(picture_of(slide), tiling_at())
    assert whole(bag)[0] == whole(bag)[0] == TISSUE
    assert not names_under(f"projects/{slide.project_id}/derived/")


def test_features_stay_finite_in_half_precision(slide, plan, monkeypatch):
    def give(value):
        features = lambda self, tiles: (np.full((1, 512), value, np.float32) for _ in tiles)  # noqa: E731
        monkeypatch.setattr(FrozenNetwork, "features", features)

    give(np.nan)
    with pytest.raises(EngineError, match="not numbers"):
        bag_of(slide, plan)
    give(-1e6)
    assert (whole(bag_of(slide, plan))[1] == -65504).all()
