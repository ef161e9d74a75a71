import pytest

from classifier.engine.outliner import model, teaching, tokens, weights
from classifier.engine.training import Folders
from tests.classifier.engine.outliner.painted import FEATURES, ColourReader


@pytest.fixture
def by_colour(monkeypatch, tmp_path):
    """Folders for an outliner whose network sees only colour."""
    for module in (model, teaching):
        monkeypatch.setattr(module, "TokenReader", ColourReader)
    for module in (tokens, weights):
        monkeypatch.setattr(module, "FEATURES", FEATURES)
    return Folders(tmp_path / "cache")
