"""What is stored for a picture, what is served of it, and what is left when it goes."""

import io
import zipfile

import numpy as np
import pytest
from django.urls import reverse
from PIL import ExifTags
from PIL import Image as Pillow

from annotations import storage
from annotations.models import ImageFile
from annotations.services.importing.entry import Entry
from annotations.services.importing.images import files_under
from annotations.services.importing.staging import Stage
from oralsite.projects.models import AuditEntry
from oralsite.projects.roles import Role
from tests.annotations.imaging.pictures import RED, from_jpeg, posed, scene, write_leica, write_svs
from tests.annotations.services.importing.importing import import_entries
from tests.factories import add_image, add_member
from tests.shared_data import shared


@pytest.fixture(autouse=True)
def kept(settings, tmp_path_factory):
    """Lists every file that the installation keeps."""
    root = tmp_path_factory.mktemp("data")
    settings.MEDIA_ROOT, settings.CACHE_DIR = root / "files", root / "cache"
    return lambda: [path for path in root.rglob("*") if not path.is_dir() and path.suffix != ".lock"]


@pytest.fixture
def bring(project):
    def import_one(path):
        files = {name: file for name, file in files_under(path.parent).items() if name.startswith(path.name)}
        report = import_entries(project, [Entry(path.name, "P1", "C1", site="North", row=2)], files)
        assert report["added"] == 1, report
        return project.images.latest("pk")

    return import_one


def served(client, image):
    tile = client.get(reverse("api-tile", args=[image.pk, 0, 0, 0]))
    return [tile, *(client.get(reverse(name, args=[image.pk])) for name in ("api-thumbnail", "api-preview"))]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_red_corner_is_top_left_in_every_orientation(orientation, bring, lead, as_user, tmp_path):
    pixels = np.full((80, 120, 3), 128, np.uint8)
    pixels[:32, :32] = RED
    exif = Pillow.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    posed(pixels, orientation).save(tmp_path / "a.jpg", exif=exif)
    image = bring(tmp_path / "a.jpg")
    assert (image.width, image.height, image.orientation) == (120, 80, orientation)
    views = [from_jpeg(response.content) for response in served(as_user(lead), image)]
    for view in [*views, storage.picture_of(image).read(0, 0, 28, 28, (28, 28))]:
        assert view[:24, :24].mean(axis=(0, 1)) == pytest.approx(RED, abs=6)


def test_nothing_served_carries_the_photographs_tags(bring, lead, as_user, tmp_path):
    exif = Pillow.Exif()
    exif[ExifTags.Base.Artist] = "Jane Doe"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    Pillow.fromarray(scene(1)).save(tmp_path / "a.jpg", exif=exif, comment="Jane Doe", xmp=b"<x>Jane Doe</x>")
    image = bring(tmp_path / "a.jpg")
    contents = [response.content for response in served(as_user(lead), image)]
    for content in [*contents, storage.local_copy(image).read_bytes()]:
        assert b"Jane" not in content
        assert ExifTags.IFD.GPSInfo not in Pillow.open(io.BytesIO(content)).getexif()


def test_a_slides_header_is_only_in_the_original_which_curators_fetch_on_record(
    bring, project, south, annotator, rater, outsider, as_user, tmp_path
):
    image = bring(write_svs(tmp_path / "a.svs", scene(1)))
    assert (image.pyramid, image.microns_per_pixel, image.magnification) == ("", 0.5, 20)
    for response in served(as_user(annotator), image):
        assert response.status_code == 200
        assert b"Jane" not in response.serialize()
    url = reverse("image-original", args=[image.pk])
    for user in (annotator, rater, outsider, add_member(project, "southern", Role.CURATOR, site=south)):
        assert as_user(user).get(url).status_code == 404
    curator = add_member(project, "curator", Role.CURATOR)
    assert as_user(curator).get(url).getvalue() == (tmp_path / "a.svs").read_bytes()
    assert AuditEntry.objects.get(action="original.fetched").actor == curator


def test_a_slides_offset_is_stored_and_its_samples_start_there(bring, tmp_path):
    image = bring(write_leica(tmp_path / "a.scn", scene(1), origin=(700, 300)))
    assert (image.origin_x, image.origin_y) == (700, 300)
    assert np.array_equal(storage.picture_of(image).read(40, 20, 50, 50, (50, 50)), scene(1)[20:70, 40:90])


@pytest.mark.parametrize("backend", ["FileSystemStorage", "InMemoryStorage"])
def test_a_dicom_folder_is_one_image_from_import_to_erasure(backend, bring, kept, lead, as_user, settings):
    settings.STORAGES = {**settings.STORAGES, "default": {"BACKEND": f"django.core.files.storage.{backend}"}}
    image = bring(shared("formats/images/slides/dicom-series"))
    assert {response.status_code for response in served(as_user(lead), image)} == {200}
    bundle = as_user(lead).get(reverse("image-original", args=[image.pk])).getvalue()
    assert zipfile.ZipFile(io.BytesIO(bundle)).namelist() == ["boxes_0.dcm", "boxes_1.dcm"]
    assert kept()
    storage.delete_files([image])
    assert kept() == []


def test_a_file_stays_until_its_last_image_goes(project, kept):
    first, second = (add_image(project, patient=name, pixels=scene(1)) for name in "AB")
    storage.delete_files([first])
    first.delete()
    assert len(kept()) == 2
    storage.delete_files([second])
    assert kept() == []


def test_an_interrupted_import_leaves_no_row_and_no_file(project, kept, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr(ImageFile, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add_image(project)
    assert (project.images.count(), project.patients.count(), kept()) == (0, 0, [])


def test_the_next_import_clears_up_after_a_killed_one(project, kept, settings):
    abandoned = Stage(settings.CACHE_DIR / "importing" / str(project.pk))
    abandoned.folder.mkdir(parents=True)
    (abandoned.folder / "half.tif").write_text("half")
    abandoned.store(storage.pyramid_name(project.pk, "0" * 64), abandoned.folder / "half.tif")
    image = add_image(project)
    assert {path.name[:64] for path in kept()} == {image.sha256}
