import json
from collections import Counter

import pytest
import shapely

from annotations.formats.registry import read_outlines, recognise
from oralsite.refusal import Refusal
from tests.shared_data import shared

WITH_SAMPLES = ("aperio", "asap", "cvat", "qupath", "coco", "labelme", "via", "labelstudio")
VIDEO = "annotations/cvat/video_tracks.xml"


def files_of(format_name):
    expected = json.loads(shared("formats/expected.json").read_text())
    files = {
        name: facts for name, facts in expected.items() if name.startswith(f"annotations/{format_name}/")
    }
    assert files
    return [(shared(f"formats/{name}"), facts) for name, facts in files.items() if name != VIDEO]


@pytest.mark.parametrize("format_name", WITH_SAMPLES)
def test_every_real_file_gives_its_known_answer(format_name):
    for path, facts in files_of(format_name):
        found = read_outlines(path)
        assert recognise(path) == found.format == facts["format"]
        classes = Counter(facts["object_names"]) if "object_names" in facts else facts["area_shapes_by_label"]
        assert Counter(shape.source_class or "(none)" for shape in found.shapes) == classes, path
        area = facts.get("total_area_px_if_splines_curved", facts["total_area_px"])
        assert found.area == pytest.approx(area, rel=0.001), path
        assert sum(len(drawing.skipped) for drawing in found.drawings) == sum(facts["skipped"].values()), path
        assert found.microns_per_pixel == facts.get("microns_per_pixel")
        if "bounds_xyxy" in facts and "Spline" not in facts["area_shapes_by_kind"]:
            bounds = shapely.total_bounds([shape.outline for shape in found.shapes])
            assert bounds == pytest.approx(facts["bounds_xyxy"], abs=1), path
        if "by_image" in facts and format_name != "labelstudio":
            counts = {drawing.image_name: len(drawing.shapes) for drawing in found.drawings if drawing.shapes}
            assert counts == {name: image["area_shapes"] for name, image in facts["by_image"].items()}


@pytest.mark.parametrize("format_name", WITH_SAMPLES)
def test_the_name_and_the_encoding_make_no_difference(format_name, tmp_path):
    path, _ = min(files_of(format_name), key=lambda file: file[0].stat().st_size)
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "copy.txt").write_text("\n" + path.read_text(), encoding, newline="\r\n")
        assert read_outlines(tmp_path / "copy.txt") == read_outlines(path)


@pytest.mark.parametrize("format_name", WITH_SAMPLES)
def test_a_truncated_file_is_refused(format_name, tmp_path):
    for path, _ in files_of(format_name):
        (tmp_path / "cut").write_bytes(path.read_bytes().rstrip()[:-12])
        assert recognise(tmp_path / "cut")
        with pytest.raises(Refusal, match="cut short"):
            read_outlines(tmp_path / "cut")


def test_a_video_export_is_refused_by_name():
    with pytest.raises(Refusal, match="CVAT for video"):
        read_outlines(shared(f"formats/{VIDEO}"))


def test_no_image_or_sheet_is_taken_for_outlines():
    paths = [
        *shared("formats/images").rglob("*"),
        shared("clinical-rows.csv"),
        shared("formats/expected.json"),
    ]
    assert {recognise(path) for path in paths} == {None}
