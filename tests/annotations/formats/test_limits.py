"""Limits bite before the cost is paid."""

import json
import tracemalloc

import numpy as np
import pytest
import shapely

from annotations.formats import outlines
from annotations.formats.registry import read_outlines
from annotations.geometry.repair import repair
from oralsite.refusal import Refusal


@pytest.mark.parametrize(
    ("start", "item", "count"),
    [
        ("[", "{},", 2_100_000),
        ('{"a":[', "[],", 5_600_000),
        ("<Annotations>", "<a/>", 1_600_000),
        ("<Annotations>", '<a b="" c="" d="" e=""/>', 800_000),
        ("filename,region_shape_attributes\n", "a,\n", 500_000),
        ("0 0 0 0 0\n", "0\n", 500_000),
    ],
    ids=range(6),
)
def test_a_flood_of_nothing_is_refused_before_it_is_parsed(tmp_path, start, item, count):
    size = (path := tmp_path / "file").write_text(start + item * count)
    tracemalloc.start()
    try:
        with pytest.raises(Refusal, match="in parts"):
            read_outlines(path)
        # Reading reserves room for the largest file, and touches only what it fills.
        assert tracemalloc.get_traced_memory()[1] < 10**8 + 4 * size
    finally:
        tracemalloc.stop()


def scribble(corners):
    return np.random.default_rng(0).random((corners, 2)) * 1000


def test_a_tangle_is_refused_and_a_shaky_hand_is_not():
    with pytest.raises(Refusal, match="too tangled"):
        repair(shapely.Polygon(scribble(2000)), 1000, 1000)
    turns = np.linspace(0, 2 * np.pi, 5000)
    shaky = shapely.Polygon(
        np.column_stack([np.cos(turns), np.sin(turns)]) * 400 + 500 + scribble(5000) / 700
    )
    assert not shaky.is_valid
    assert repair(shaky, 1000, 1000).area == pytest.approx(np.pi * 400**2, rel=0.01)


def test_the_crossings_of_a_files_shapes_add_up(tmp_path, monkeypatch):
    monkeypatch.setattr(outlines, "MAX_FILE_CROSSINGS", 1000)
    (path := tmp_path / "file").write_text(json.dumps({"shapes": [{"points": scribble(60).tolist()}] * 9}))
    with pytest.raises(Refusal, match="cross over 1,000 times"):
        read_outlines(path)


@pytest.mark.parametrize(
    ("segmentation", "reason"),
    [
        ({"size": [315, 315], "counts": [1] * 99_000}, "corners"),
        ({"size": [9999, 9999], "counts": "1" * 200_000}, "too speckled"),
        (
            [
                strip
                for at in range(0, 200, 2)
                for strip in (
                    [0, at, 200, at, 200, at + 1, 0, at + 1],
                    [at, 0, at + 1, 0, at + 1, 200, at, 200],
                )
            ],
            "too tangled",
        ),
    ],
    ids=range(3),
)
def test_a_shape_that_would_fall_into_countless_pieces_is_skipped(tmp_path, segmentation, reason):
    content = {"images": [{"id": 0}], "annotations": [{"image_id": 0, "segmentation": segmentation}]}
    (path := tmp_path / "file").write_text(json.dumps(content))
    assert reason in read_outlines(path).drawings[0].skipped[0].reason
