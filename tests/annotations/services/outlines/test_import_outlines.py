import gzip
import io
import json

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image as Pillow
from PIL import ImageOps
from shapely import box

from annotations.formats.writers.aperio import write_aperio
from annotations.formats.writers.coco import CocoWriter
from annotations.formats.writers.drawing import Drawing, Mark
from annotations.formats.writers.qupath import write_qupath
from annotations.models import Image, Region, Upload
from annotations.services.records.sightings import drawn_unblinded
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.annotations.services.outlines.outline_files import (
    command,
    feature,
    labelme,
    outlines,
    square,
    upload,
)
from tests.factories import add_image, add_member, add_region, run_jobs
from tests.shared_data import shared


def test_inspect_needs_no_database():
    found = command("inspect", shared("formats/annotations/coco/terrain_polygons.json"))
    assert (found["format"], found["regions"], found["area_px"]) == ("coco", 10, 85538)
    assert command("inspect", shared("formats/images/orientation/Landscape_6.jpg"))["width"] == 1800


def test_awkward_shapes_keep_their_area_and_every_change_is_listed(image, bring):
    rings = [
        [square(0, 20)],
        [square(10, 30), square(15, 25)],
        [[[0, 0], [10, 10], [10, 0], [0, 10]]],
        [square(40, 60)],
        [[[1, 1], [5, 5]]],
        [square(100, 110)],
    ]
    report = bring([feature("x", *shape) for shape in rings])
    assert sorted(outline.area for outline in outlines()) == [50, 160, 300, 400]
    assert [finding["shape"] for finding in report["repaired"]] == [3, 4]
    assert [finding["shape"] for finding in report["skipped"]] == [5, 6]


def test_classes_become_labels(project, image, bring):
    names = ["SEVERE", "Tumor", "Stroma", "stroma", "Ink", "Fold"]
    shapes = [feature(name, square(i, i + 9)) for i, name in enumerate(names)]
    report = bring(shapes, "--label=tumor=healthy", "--label=Ink=", "--skip=Fold")
    assert [r.label and r.label.name for r in Region.objects.all()] == [
        "severe",
        "healthy",
        "Stroma",
        "Stroma",
        None,
    ]
    assert (report["regions"], report["new_labels"]) == (5, ["Stroma"])
    with pytest.raises(Refusal, match="No shape has the class “Tumour”"):
        bring(shapes, "--label=Tumour=severe")


def test_importing_again_adds_nothing_and_revives_nothing(image, bring):
    shapes = [feature("x", square(0, 9)), feature("x", square(0, 9)), feature("x", square(5, 20))]
    assert bring(shapes)["added"] == 3
    Region.objects.filter(pk=Region.objects.last().pk).update(deleted=True)
    assert bring(shapes, "--label=x=severe")["added"] == 0
    assert len(outlines()) == 2


@pytest.mark.parametrize("orientation", range(2, 9))
def test_outlines_on_the_unrotated_picture_land_on_the_red_corner(image, bring, orientation):
    stored = Pillow.new("RGB", (64, 48))
    stored.paste("red", (0, 0, 12, 8))
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    Image.objects.update(orientation=orientation, width=upright.width, height=upright.height)
    drawn = labelme(64, 48, [[0, 0], [12, 0], [12, 8], [0, 8]])
    if orientation < 5:
        assert bring(drawn)["to_check"]
        Region.objects.update(deleted=True)
    report = bring(drawn, *["--unrotated"][: orientation < 5])
    [outline] = outlines()
    assert (np.asarray(upright.crop(outline.bounds)) == (255, 0, 0)).all()
    assert "unrotated" in report["repaired"][0]["reason"]


def test_another_size_is_scaled_only_if_in_proportion(image, bring):
    assert "drawn on 64 × 64 px" in bring(labelme(64, 64, square(2, 10)))["skipped"][0]["reason"]
    assert "scaled" in bring(labelme(32, 24, square(2, 10)))["repaired"][0]["reason"]
    assert [outline.bounds for outline in outlines()] == [(4, 4, 20, 20)]


def test_tools_that_count_from_different_corners_agree_on_a_slide(image, bring):
    Image.objects.update(origin_x=1000, origin_y=2000)
    bring([feature("x", square(4, 20))])
    corners = '<Coordinate X="1004" Y="2004"/><Coordinate X="1020" Y="2020"/>'
    asap = f'<ASAP_Annotations><Annotation Type="Rectangle">{corners}</Annotation></ASAP_Annotations>'
    bring(asap, name="a.png.xml")
    assert [outline.bounds for outline in outlines()] == [(4, 4, 20, 20)] * 2


def test_an_ambiguous_name_is_never_guessed(project, image, bring):
    add_image(project, name="a.jpg")
    with pytest.raises(Refusal, match="2 images could be “a”"):
        bring([feature("x", square(0, 9))])
    assert bring([feature("x", square(0, 9))], "--image=a.png")["regions"] == image.regions.count() == 1


def write_coco(drawing):
    writer = CocoWriter(["severe"])
    writer.add(drawing)
    return writer.as_bytes()


@pytest.mark.parametrize("write", [write_qupath, write_aperio, write_coco])
def test_our_own_exports_come_back_as_they_left(project, image, bring, write):
    Image.objects.update(origin_x=100, origin_y=200)
    ring, cutout = box(0, 0, 40, 40) - box(10, 10, 30, 30), box(4, 4, 20, 20)
    marks = [Mark("1", ring, "severe"), Mark("2", cutout, "severe", cutout=True)]
    add_region(image, cutout.bounds, kind="cutout", label=project.labels.get(name="severe"))
    exported = write(Drawing("a.png", 64, 48, marks, origin=(100, 200))).decode()
    report = bring(exported)
    assert (report["added"], report["known"], report["repaired"]) == (1, 1, [])
    assert outlines()[1].equals(ring)
    Region.objects.all().delete()
    bring(exported)
    assert sorted(Region.objects.values_list("kind", flat=True)) == ["cutout", "polygon"]


def test_outlines_wait_for_the_images_that_came_with_them(project, lead, as_user):
    picture = io.BytesIO()
    Pillow.new("RGB", (64, 48)).save(picture, "png")
    drawn = json.dumps([feature("x", square(0, 9))]).encode()
    url = upload(project, lead, {"a.png": picture.getvalue(), "a.json": drawn})
    assert as_user(lead).get(url).url == reverse("batch", args=[project.batches.get().pk])


def test_a_confined_curator_maps_classes_and_reaches_only_their_site(
    project, image, north, outsider, as_user
):
    add_image(project, name="b.png", patient="P2", site="South")
    curator = add_member(project, "curator", Role.CURATOR, site=north)
    content = json.dumps([feature("<b>", square(0, 9))]).encode()
    url = upload(project, curator, {"a.json": content, "b.json": content, "c.json": content[:-5]})
    client = as_user(curator)
    page = client.get(url).text
    assert "No image is called “b”" in page
    assert "cut short" in page
    assert "<b>" not in page
    assert as_user(outsider).get(url).status_code == 404

    answers = {"class-0": "new", "name-0": "Ulcer"}
    assert "Name the new label" in client.post(url, answers | {"name-0": ""}).text
    assert (
        "No image is called “b.png”" in client.post(url, answers | {f"image-{b'b.json'.hex()}": "b.png"}).text
    )
    client.post(url, answers)
    client.post(url, answers)
    assert project.jobs.filter(kind="import-outlines").count() == 1
    run_jobs()
    region = Region.objects.get()
    assert (region.image, region.label.name, region.author) == (image, "Ulcer", None)
    assert project.audit_entries.get(action="outlines.imported").actor == curator
    assert drawn_unblinded(project) == {region.pk}
    assert "Regions added: 1. Already there: 0. Skipped: 2." in client.get(url).text
    assert not Upload.objects.exists()
    listed = client.get(reverse("upload", args=[project.pk])).context["page"]
    assert [batch for batch, _imports in listed] == [project.batches.get()]


@pytest.mark.parametrize("stated", ["images/3/0a1b2c3d-a.png", "images\\0a1b2c3d__a.png"])
def test_label_studios_coco_finds_the_image_behind_its_upload_prefix(bring, image, stated):
    content = {
        "images": [{"id": 0, "file_name": stated}],
        "annotations": [{"image_id": 0, "bbox": [1, 1, 5, 5]}],
    }
    assert bring(content, name="result.json")["regions"] == 1


def test_a_gzipped_file_finds_the_image_of_its_name(project, image, tmp_path):
    path = tmp_path / "a_annotations.geojson.gz"
    path.write_bytes(gzip.compress(json.dumps(feature("severe", square(1, 5))).encode()))
    assert command("import_annotations", project.name, path)["regions"] == 1
