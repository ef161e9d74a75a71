from types import SimpleNamespace

import pytest
from shapely import box

from classifier.plans.outlining import Outlines


@pytest.fixture
def proposed(monkeypatch):
    """For each label, the boxes that any outliner proposes. The engine has tests of its own."""
    boxes = []

    def outline(scene, progress):
        return Outlines(tuple(tuple(box(*one) for one in some) for some in boxes), 1)

    monkeypatch.setattr(
        "classifier.services.outlining.drafting.load", lambda *_: SimpleNamespace(outline=outline)
    )
    return boxes
