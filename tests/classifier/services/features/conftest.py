import pytest

from classifier.engine.slide import embedding
from classifier.plans.recipes import Plan


@pytest.fixture
def plan(small_resnet):
    return Plan().with_options(recipe="slide", backbone="resnet18", size=32)


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    """A slide of 6 x 6 tiles then has four blocks, each read in several runs."""
    monkeypatch.setattr("classifier.engine.slide.blocks.BLOCK_SIDE", 3)
    monkeypatch.setattr(embedding, "READ_SIDE", 64)


@pytest.fixture
def embedded(monkeypatch):
    """The place of each tile that is read for the network."""
    places, read = [], embedding._read

    def spy(picture, tiling, some, size):
        places.extend(map(tuple, some.tolist()))
        return read(picture, tiling, some, size)

    monkeypatch.setattr(embedding, "_read", spy)
    return places
