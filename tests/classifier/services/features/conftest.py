import pytest

from classifier.plans.backbones import BACKBONES
from classifier.plans.recipes import Plan
from classifier.services.features import bags

LOADED = {}


@pytest.fixture
def plan(small_resnet, monkeypatch):
    monkeypatch.setattr("classifier.engine.slide.embedding.READ_SIDE", 64)  # several runs for each block
    load = bags.load_frozen_network

    def load_once(encoding):
        if (key := (repr(BACKBONES[encoding.backbone]), encoding.pooling, encoding.views)) not in LOADED:
            LOADED[key] = load(encoding)
        return LOADED[key]

    monkeypatch.setattr(bags, "load_frozen_network", load_once)
    return Plan().with_options(recipe="slide", backbone="resnet18", size=32)


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    """A slide of 6 x 6 tiles then has four blocks."""
    monkeypatch.setattr("classifier.engine.slide.blocks.BLOCK_SIDE", 3)


@pytest.fixture
def embedded(monkeypatch):
    """The place of each tile that is read for the network."""
    from classifier.engine.slide import embedding

    places, read = [], embedding.read_tiles

    def spy(picture, tiling, some, size):
        places.extend(map(tuple, some.tolist()))
        return read(picture, tiling, some, size)

    monkeypatch.setattr(embedding, "read_tiles", spy)
    return places
