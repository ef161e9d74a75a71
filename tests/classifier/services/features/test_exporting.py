import csv
import json
import shutil
from io import BytesIO, StringIO
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import h5py
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from shapely import box

from annotations.models import Export, Image, Part, Sighting
from annotations.services.records.erasure import erase_patient
from annotations.services.tissue.masks import tissue_of
from classifier.services.features.exporting import FeatureZip
from oralsite.files.storage import names_under
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.classifier.slides import SIDE, TISSUE, add_slide, add_slides
from tests.classifier.stored_features import store_features
from tests.factories import add_member, run_jobs

TRIDENT = "20x_32px_0px_overlap"


@pytest.fixture
def slides(project):
    return [
        store_features(add_slide(project, "P1", number % 2, number, site=site, name=name))
        for number, (site, name) in enumerate([("North", "a.png"), ("South", "A.png"), ("South", "=b.png")])
    ]


def export(client, slide, **body):
    return client.post(reverse("api-feature-exports", args=[slide.feature_set_id]), body, "application/json")


def download(client, slide, **body):
    response = export(client, slide, **body)
    assert response.status_code == 201, response.content
    run_jobs()
    return ZipFile(BytesIO(client.get(reverse("export-download", args=[response.json()["id"]])).getvalue()))


def sheet(zipped, name="labels.csv"):
    return list(csv.DictReader(StringIO(zipped.read(name).decode("utf-8-sig"))))


def opened(content):
    return h5py.File(BytesIO(content))


def set_tissue(slide, change, *corners):
    mask = getattr(tissue_of(slide.image), change)(box(*corners))
    type(slide.image.tissue).objects.filter(image=slide.image).update(corrected_mask=mask.to_bytes())


def test_a_file_pairs_features_with_corners_in_level_0(project, lead, as_user):
    image = add_slide(project, "P1", True, microns=0.25, name="one.png")
    Image.objects.update(origin_x=1000, origin_y=70, device="Serial 77")
    slide = store_features(Image.objects.get(), size=16)
    response = as_user(lead).get(reverse("api-features-file", args=[slide.feature_set_id, image.pk]))
    assert 'filename="one.h5"' in response["Content-Disposition"]
    with opened(content := response.getvalue()) as file:
        features, coords, stated = file["features"][:], file["coords"][:], dict(file["coords"].attrs)
    assert (features.dtype, coords.dtype) == ("float32", "int64")
    assert sorted(map(tuple, features[:, :2].tolist())) == TISSUE
    assert coords.tolist() == [[1000 + column * SIDE, 70 + row * SIDE] for row, column, _ in features]
    assert (stated["patch_size"], stated["patch_size_level0"], stated["overlap"]) == (16, SIDE, 0)
    assert (stated["level0_magnification"], stated["target_magnification"]) == (40, 20)
    assert b"Serial 77" not in content
    assert project.audit_entries.get(action="features.downloaded").actor == lead


def test_whoever_is_shown_a_files_name_has_seen_the_case(project, lead, as_user):
    slide = store_features(add_slide(project, "P1", True, name="severe.png"))
    for route, *ids in (["feature-set"], ["api-features-file", slide.image_id]):
        Sighting.objects.all().delete()
        response = as_user(lead).get(reverse(route, args=[slide.feature_set_id, *ids]))
        assert b"severe" in response.getvalue()
        assert Sighting.objects.get(user=lead).case == slide.image.case


def test_a_file_that_would_take_long_comes_only_in_the_zip(project, lead, as_user, monkeypatch):
    slide, client = store_features(add_slide(project, "P1", True)), as_user(lead)
    monkeypatch.setattr("classifier.services.features.exporting.MOST_BYTES_ALONE", 100)
    assert (
        client.get(reverse("api-features-file", args=[slide.feature_set_id, slide.image_id])).status_code
        == 400
    )
    assert "Only in the zip" in client.get(reverse("feature-set", args=[slide.feature_set_id])).text


def test_the_zip_has_each_tools_folders_and_a_sheet_of_labels(slides, project, lead, as_user):
    trident, clam = (download(as_user(lead), slides[0], layout=layout) for layout in ("trident", "clam"))
    names = ["a", "A (2)", "_=b"]
    assert set(trident.namelist()) == {
        "labels.csv",
        *(f"{TRIDENT}/features_resnet18/{name}.h5" for name in names),
        *(f"{TRIDENT}/patches/{name}_patches.h5" for name in names),
    }
    assert [(row["case_id"], row["slide_id"], row["label"]) for row in sheet(clam)] == [
        ("North/P1", "a", "healthy"),
        ("South/P1", "A (2)", "severe"),
        ("South/P1", "_=b", "healthy"),
    ]
    for row, slide in zip(sheet(clam), slides, strict=True):
        with opened(clam.read(f"h5_files/{row['slide_id']}.h5")) as file:
            assert set(file["features"][:, 2]) == {slide.image_id % 1000}
    with opened(clam.read("patches/a.h5")) as file:
        assert (file["coords"].attrs["patch_size"], file["coords"].attrs["patch_level"]) == (SIDE, 0)
    assert project.audit_entries.filter(action="export.downloaded", actor=lead).count() == 2
    assert Sighting.objects.filter(user=lead).count() == 3


def test_a_member_of_one_site_gets_and_counts_only_its_slides(slides, project, north, south, as_user):
    client = as_user(add_member(project, "south", Role.CURATOR, site=south))
    assert [row["file"] for row in sheet(download(client, slides[0]))] == ["A.png", "'=b.png"]
    assert export(client, slides[0], site=north.pk).status_code == 404
    assert client.get(reverse("api-feature-sets", args=[project.pk])).json()["results"][0]["slides"] == 2
    assert "a.png" not in client.get(reverse("feature-set", args=[slides[0].feature_set_id])).text


def test_a_misspelt_choice_or_a_full_disk_exports_nothing(project, lead, as_user, monkeypatch):
    slide, client = store_features(add_slide(project, "P1", True)), as_user(lead)
    for body in ({"sites": 1}, {"site": "North"}, {"layout": "csv"}):
        assert export(client, slide, **body).status_code == 400
    client.post(reverse("feature-set-export", args=[slide.feature_set_id]), {"layout": "clam", "site": "x"})
    client.post(reverse("api-exports", args=[project.pk]), {"parts": ["clam"]}, "application/json")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=32 * 2**20 + 400))
    assert "Delete exports" in export(client, slide).text
    assert not Export.objects.exists()


def test_pressing_twice_makes_one_export_and_its_features_stay_until_it_is_done(project, lead, as_user):
    slide, client = store_features(add_slide(project, "P1", True)), as_user(lead)
    for _twice in range(2):
        address = reverse("feature-set-export", args=[slide.feature_set_id])
        page = client.post(address, {"layout": "clam"}, follow=True)
    assert page.text.count("Slide features for CLAM") == 1
    assert "being exported" in client.delete(reverse("api-feature-set", args=[slide.feature_set_id])).text


def test_only_todays_tissue_leaves_and_no_slide_leaves_in_part(project, lead, as_user):
    smaller, larger, lost, rescaled, unscaled = map(store_features, add_slides(project, 5))
    set_tissue(smaller, "removed", 0, 0, 6 * SIDE, 2 * SIDE)
    set_tissue(larger, "added", 0, 0, SIDE, SIDE)
    Path(default_storage.path(max(names_under(lost.folder)))).write_bytes(b"cut")
    Image.objects.filter(pk=rescaled.image_id).update(microns_per_pixel=0.25)
    Image.objects.filter(pk=unscaled.image_id).update(microns_per_pixel=None)
    tissue_of(Image.objects.get(pk=unscaled.image_id))
    zipped = download(as_user(lead), smaller, layout="clam")
    assert [(row["patient"], row["tiles"]) for row in sheet(zipped)] == [("P0", "9")]
    assert sum(name.startswith("h5_files") for name in zipped.namelist()) == 1
    reasons = [row["reason"] for row in sheet(zipped, "left_out.csv")]
    expected = ["not embedded yet", "were lost", "scale was corrected", "has no scale"]
    for reason, words in zip(reasons, expected, strict=True):
        assert words in reason


def test_a_patient_erased_while_the_zip_is_written_is_not_in_the_rest_of_it(slides):
    def erase(share, message):
        if not share:
            erase_patient(patient=slides[1].image.case.patient, typed="P1", actor=None)

    FeatureZip(slides[0].feature_set, Part.CLAM, None).write(target := BytesIO(), erase)
    assert [row["site"] for row in sheet(ZipFile(target))] == ["North"]


def test_the_command_lists_and_writes(slides, project, tmp_path):
    def run(*arguments):
        call_command("export_features", project.name, *arguments, "--json", stdout=(out := StringIO()))
        return json.loads(out.getvalue())

    store_features(slides[0].image, size=16, damaged=1)
    assert [(one["microns"], one["tiles"], one["damaged_tiles"]) for one in run()["features"]] == [
        (1, 8, 4),
        (0.5, 36, 0),
    ]
    with pytest.raises(Refusal, match="--features"):
        run(tmp_path / "all.zip")
    assert run(tmp_path / "all.zip", "--features", slides[0].feature_set_id, "--site", "south")["slides"] == 2
    assert ZipFile(tmp_path / "all.zip").testzip() is None
