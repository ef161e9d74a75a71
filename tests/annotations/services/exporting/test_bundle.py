import csv
import json
import shutil
from zipfile import ZipFile

import numpy as np
import openslide
import pytest
from django.core.management import call_command
from PIL import Image as Pillow
from PIL import ImageOps
from shapely import Polygon, box

from annotations.geometry.repair import from_geojson
from annotations.models import Region
from annotations.models.regions import RegionOrigin
from annotations.services.exporting import pictures
from annotations.services.records.sightings import drawn_unblinded
from oralsite.refusal import Refusal
from tests.annotations.services.exporting.exporting import (
    draw,
    empty_project,
    everything_in,
    exported,
    import_folder,
)
from tests.factories import add_image
from tests.shared_data import shared

ORIENTATION, GPS, MAKE = 0x0112, 0x8825, 0x010F
EVERYTHING = ("csv", "xlsx", "qupath", "aperio", "coco", "masks", "images")


def is_red(pixels):
    return (pixels[..., 0] > 200) & (pixels[..., 2] < 60)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_photograph_s_outline_lands_on_red_without_its_tags(project, tmp_path, orientation):
    stored = Pillow.new("RGB", (96, 64), "blue")
    stored.paste("red", (0, 0, 32, 16))
    exif = Pillow.Exif()
    exif[ORIENTATION], exif[MAKE], exif[GPS] = orientation, "Telltale", {1: "N", 2: (48.0, 51.0, 0.0)}
    stored.save(tmp_path / "mouth.jpg", exif=exif, quality=100, subsampling=0)
    import_folder(project, tmp_path)
    with Pillow.open(tmp_path / "mouth.jpg") as original:
        rows, columns = np.nonzero(is_red(np.array(ImageOps.exif_transpose(original))))
    draw(project.images.get(), box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1))

    zipped = exported(project, *EVERYTHING)
    picture = Pillow.open(zipped.open("images/mouth.png"))
    mask = np.array(Pillow.open(zipped.open("masks/polygons/unlabelled/mouth.png")))
    assert (is_red(np.array(picture)) == (mask == 255)).all()
    assert not picture.getexif()
    assert b"Telltale" not in everything_in(zipped) + everything_in(exported(project, "archive"))
    assert b"Telltale" in everything_in(exported(project, "archive", "originals"))


def test_a_slide_leaves_without_its_label_or_header(project, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PNG_PIXELS", 1000)
    source = shutil.copy(shared("formats/images/slides/CMU-1-Small-Region.svs"), tmp_path / "slide.svs")
    import_folder(project, tmp_path)
    zipped = exported(project, *EVERYTHING)
    assert b"ScanScope" in source.read_bytes()
    assert b"ScanScope" not in everything_in(zipped) + everything_in(exported(project, "archive"))
    slide = openslide.OpenSlide(zipped.extract("images/slide.tif", tmp_path / "out"))
    assert (slide.dimensions, list(slide.associated_images)) == (openslide.OpenSlide(source).dimensions, [])


@pytest.mark.parametrize(
    ("part", "path"), [("qupath", "qupath"), ("aperio", "aperio"), ("coco", "coco.json")]
)
def test_awkward_shapes_on_an_offset_slide_import_onto_the_same_tissue(project, tmp_path, part, path):
    image, label = add_image(project, name="slide.png"), project.labels.get(name="severe")
    project.images.update(origin_x=500, origin_y=700)
    ring, bow_tie = box(2, 2, 40, 40) - box(10, 10, 30, 30), Polygon([(0, 0), (20, 20), (20, 0), (0, 20)])
    for outline in (ring, box(5, 5, 35, 35), bow_tie, box(50, 30, 90, 90)):
        draw(image, outline, label)
    draw(image, box(8, 8, 24, 24), label, kind="cutout")

    def measured():
        outlines = [from_geojson(region.geometry) for region in Region.objects.filter(label=label)]
        moments = [(one.area, one.area * one.centroid.x, one.area * one.centroid.y) for one in outlines]
        return [*np.sum(moments, axis=0), Region.objects.filter(kind="cutout").count()]

    before = measured()
    exported(project, part).extractall(tmp_path)
    Region.objects.all().delete()
    call_command("import_annotations", project.name, str(tmp_path / path))
    assert measured() == pytest.approx(before, rel=1e-6)


def test_coco_states_a_slide_s_offset(project):
    add_image(project)
    project.images.update(origin_x=500, origin_y=700)
    assert json.load(exported(project, "coco").open("coco.json"))["images"][0]["openslide_origin"] == [
        500,
        700,
    ]


@pytest.mark.parametrize("sheet", ["tables/images.csv", "tables.xlsx"])
def test_pictures_and_the_images_table_import_as_the_same_records(project, lead, tmp_path, sheet):
    add_image(project, patient="007", case="=1+1", diagnosis="severe", name="a.png")
    add_image(project, patient="007", case="Gengiva é", site="South", name="a.png")
    project.patients.update(age=61, tobacco="former")
    project.cases.update(oral_site="floor", size_mm=12.5, extra={"note": "-ve"})
    exported(project, "csv", "xlsx", "images").extractall(tmp_path)
    copy = empty_project(lead)
    import_folder(copy, tmp_path / "images", "--sheet", str(tmp_path / sheet))

    def table(of):
        return exported(of, "csv").read("tables/images.csv")

    assert table(copy) == table(project)
    assert b'"a (2).png","007"' in table(copy)


def test_the_command_writes_one_site_and_overwrites_nothing(project, tmp_path, capsys):
    add_image(project, patient="N1")
    add_image(project, patient="S1", site="South")
    target = tmp_path / "out.zip"
    call_command("export", "Tongue", str(target), "--site", "south", "--json")
    assert json.loads(capsys.readouterr().out)["patients"] == 1
    assert b'"S1"' in ZipFile(target).read("tables/patients.csv")
    with pytest.raises(Refusal, match="exists"):
        call_command("export", "Tongue", str(target))
    with pytest.raises(Refusal, match="only inside a project archive"):
        call_command("export", "Tongue", str(tmp_path / "other.zip"), "--originals")


@pytest.mark.parametrize(
    ("part", "path"), [("qupath", "qupath"), ("aperio", "aperio"), ("coco", "coco.json")]
)
def test_a_region_s_origin_is_exported_and_comes_back(project, tmp_path, part, path):
    image, origins = add_image(project), RegionOrigin.values
    for place, origin in enumerate(origins):
        region = draw(image, box(12 * place, 0, 12 * place + 10, 10))
        Region.objects.filter(pk=region.pk).update(origin=origin)
    exported(project, part, "csv").extractall(tmp_path)
    with (tmp_path / "tables/regions.csv").open(encoding="utf-8-sig") as table:
        assert [row["origin"] for row in csv.DictReader(table)] == origins
    Region.objects.all().delete()
    call_command("import_annotations", project.name, str(tmp_path / path))
    again = sorted(Region.objects.all(), key=lambda one: from_geojson(one.geometry).bounds)
    assert [one.origin for one in again] == origins
    assert drawn_unblinded(project) == {one.pk for one in again}
