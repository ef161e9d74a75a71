"""The public photographs and their boxes, as a curator would import them."""

import json

import pytest

from annotations.geometry.repair import from_geojson
from annotations.models import Region
from tests.annotations.services.outlines.outline_files import command
from tests.shared_data import shared


def test_the_boxes_land_on_their_photographs(project, tmp_path):
    path = shared("photographs/boxes.coco.json")
    coco = json.loads(path.read_text())
    names = {image["id"]: image["file_name"] for image in coco["images"]}
    # Both folders use the same file names. A part of the set keeps the test quick.
    chosen = {name for name in names.values() if name.endswith("1.jpg")}
    for name in chosen:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).symlink_to(path.parent / name)
    assert command("import_images", project.name, tmp_path, "--kind=photograph")["images"] == len(chosen)

    report = command("import_annotations", project.name, path)

    boxes = [(names[box["image_id"]], *box["bbox"]) for box in coco["annotations"]]
    expected = sorted((name, x, y, x + w, y + h) for name, x, y, w, h in boxes if name in chosen)
    found = sorted((one.image.name, *from_geojson(one.geometry).bounds) for one in Region.objects.present())
    assert report["regions"] == len(expected) > 20
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == pytest.approx(theirs, abs=1)
    assert command("import_annotations", project.name, path)["added"] == 0
