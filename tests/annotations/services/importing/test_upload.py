import io
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image as Pillow

from annotations.models import Batch, Image, ImageFile, Sighting, Upload
from oralsite.projects.roles import Role
from tests.annotations.services.importing.importing import by_hand, differences, import_images
from tests.annotations.sheets.test_zips import zipped
from tests.factories import add_member, noise, run_jobs, with_token


def png():
    buffer = io.BytesIO()
    Pillow.fromarray(noise()).save(buffer, "png")
    return buffer.getvalue()


def announce(client, project, files, modified=1, **choices):
    body = {
        "kind": "histology",
        **choices,
        "uploads": [{"name": name, "size": len(data), "modified": modified} for name, data in files.items()],
    }
    return client.post(
        reverse("api-batches", args=[project.pk]), body, content_type="application/json"
    ).json()


def send(client, upload, offset, data):
    url = reverse("api-chunk", args=[upload["id"], offset])
    return client.put(url, data, content_type="application/octet-stream").json()


def deliver(client, project, files, **choices):
    """Send the files, and return the address of their surveyed batch."""
    batch = announce(client, project, files, **choices)
    for upload in batch["uploads"]:
        send(client, upload, 0, files[upload["name"]])
    run_jobs()
    return reverse("batch", args=[batch["id"]])


def confirm(client, url):
    client.post(url, {"import": ""})
    run_jobs()
    return client.get(url).text


def correct(client, url, sheet):
    client.post(f"{url}sheet/", {"sheet": SimpleUploadedFile("corrected.csv", sheet)})
    run_jobs()


@pytest.fixture
def curator(project, north, as_user):
    return as_user(add_member(project, "curator", Role.CURATOR, site=north))


def test_a_repeated_or_early_chunk_changes_nothing(curator, project):
    data = png()
    batch = announce(curator, project, {"a.png": data})
    [upload] = batch["uploads"]
    offsets = [0, 0, 200, 100]
    received = [send(curator, upload, offset, data[offset : offset + 100])["received"] for offset in offsets]
    assert received == [100, 100, 100, 200]

    send(curator, upload, 200, data[200:])
    run_jobs()
    confirm(curator, reverse("batch", args=[batch["id"]]))
    assert ImageFile.objects.get().size == len(data)
    assert not Upload.objects.exists()


def test_a_confined_curator_imports_into_their_own_site_only(curator, project, north):
    files = {"a.png": png(), "b.png": png(), "sheet.csv": b"file,site\na.png,\nb.png,South\n"}
    report = confirm(curator, deliver(curator, project, files))
    assert Image.objects.get().case.patient.site == north
    assert "another site than North" in report


def test_a_zip_imports_into_the_chosen_site(lead, project, south, as_user):
    client = as_user(lead)
    content = zipped({"x/a.png": png(), "__MACOSX/._a.png": "", "sheet.csv": "file,patient\nx/a.png,007\n"})
    assert "Refused: 0" in confirm(client, deliver(client, project, {"all.zip": content}, site=south.pk))
    assert list(south.patients.values_list("pseudonym", flat=True)) == ["007"]


def test_a_damaged_zip_says_so(curator, project):
    assert "all.zip is damaged" in curator.get(deliver(curator, project, {"all.zip": b"PK"})).text


def test_only_the_same_files_resume(curator, project):
    files = {"a.png": png()}
    send(curator, announce(curator, project, files)["uploads"][0], 0, files["a.png"][:100])
    assert announce(curator, project, files)["uploads"][0]["received"] == 100
    assert announce(curator, project, files, modified=2)["uploads"][0]["received"] == 0


def test_a_corrected_sheet_needs_no_images_again(curator, project):
    url = deliver(curator, project, {"a.png": png(), "b.png": png(), "sheet.xls": b"old"})
    assert "export it as xlsx or CSV" in curator.get(url).text
    correct(curator, url, b"file,diagnosis\na.png,severe\nb.png,helthy\n")
    assert "helthy" in curator.get(url).text
    assert not project.patients.exists()
    assert "Added: 1. Already there: 0. Refused: 1." in confirm(curator, url)
    correct(curator, url, b"file,diagnosis\na.png,severe\nb.png,healthy\n")
    assert "Added: 1. Already there: 1. Refused: 0." in confirm(curator, url)
    assert not Upload.objects.exists()


def test_outlines_wait_for_their_own_page(curator, project):
    outlines = {"a.geojson": b'{"type": "FeatureCollection", "features": []}'}
    url = deliver(curator, project, {"a.png": png(), **outlines})
    report = confirm(curator, url)
    assert "Refused: 0" in report
    assert f"{url}outlines/" in report
    assert Upload.objects.get().name == "a.geojson"
    url = deliver(curator, project, outlines)
    assert curator.get(url).url == f"{url}outlines/"


def test_an_abandoned_upload_is_removed(curator, project):
    send(curator, announce(curator, project, {"a.png": png()})["uploads"][0], 0, b"half")
    [chunk] = Upload.objects.get().chunks
    Batch.objects.update(active_at=timezone.now() - timedelta(days=8))
    deliver(curator, project, {"b.png": png()})
    assert Upload.objects.get().name == "b.png"
    assert not default_storage.exists(chunk)


def test_a_list_of_files_may_be_larger_than_djangos_usual_request(curator, project):
    files = {f"{'folder' * 35}/{number}.png": b"x" for number in range(11_000)}
    assert len(announce(curator, project, files)["uploads"]) == 11_000


def test_another_sites_curator_reaches_nothing_of_a_batch(curator, project, south, as_user):
    url = deliver(curator, project, {"a.png": png()})
    other = as_user(add_member(project, "other", Role.CURATOR, site=south))
    assert {other.post(url + action).status_code for action in ("", "sheet/", "again/", "discard/")} == {404}
    assert url in curator.get(reverse("upload", args=[project.pk])).text
    assert url not in other.get(reverse("upload", args=[project.pk])).text


def test_earlier_uploads_are_listed_unless_discarded(curator, project):
    imported, waiting, discarded = (deliver(curator, project, {f"{name}.png": png()}) for name in "abc")
    confirm(curator, imported)
    curator.post(f"{discarded}discard/")
    page = curator.get(reverse("upload", args=[project.pk])).text
    assert [f'href="{url}"' in page for url in (imported, waiting, discarded)] == [True, True, False]


def test_no_change_is_made_that_the_preview_did_not_show(curator, project):
    import_images(project, "patient,site,age\nP1,North,50\n")
    url = deliver(curator, project, {"sheet.csv": b"patient,age\nP1,50\n"})
    shown = curator.get(url).context["fingerprint"]
    import_images(project, "patient,site,age\nP1,North,51\n")
    page = curator.post(url, {"import": "", "shown": shown})
    assert "no longer those that you saw" in page.text

    curator.post(url, {"import": "", "shown": page.context["fingerprint"]})
    import_images(project, "patient,site,age\nP1,North,52\n")
    run_jobs()
    assert "Records changed after this was checked" in curator.get(url).text
    assert project.patients.get().age == 52


def test_the_route_accepts_held_changes_by_key(project, lead, as_user):
    import_images(project, "patient,age\nP1,50\nP2,60\n")
    for patient in project.patients.all():
        by_hand(patient, lead, age=70)
    page = deliver(as_user(lead), project, {"sheet.csv": b"patient,age\nP1,50\nP2,60\n"})
    api, url = with_token(lead), reverse("api-import", args=[Batch.objects.get().pk])
    first, _second = api.post(f"{url}preview/").json()["held"]
    assert b'P2","age",70,60' in as_user(lead).get(f"{page}?csv").getvalue()
    api.post(url, {"accept": [first["key"]]})
    run_jobs()
    assert dict(project.patients.values_list("pseudonym", "age")) == {"P1": 50, "P2": 70}
    report = api.get(url).json()["report"]
    assert (report["changed"], report["held_back"]) == (1, 1)
    assert differences(api.get(f"/api/imports/{report['import']}/").json()["changes"]) == [("age", 70, 50)]


def test_whoever_is_shown_an_old_diagnosis_has_seen_it(curator, project):
    import_images(project, "patient,site,diagnosis\nP1,North,severe\n")
    curator.get(deliver(curator, project, {"sheet.csv": b"patient,diagnosis\nP1,healthy\n"}))
    assert Sighting.objects.get().user.username == "curator"


def test_accepting_all_does_not_cover_an_edit_that_came_later(curator, project, lead):
    import_images(project, "patient,site,age\nP1,North,50\n")
    url = deliver(curator, project, {"sheet.csv": b"patient,age\nP1,50\n"})
    shown = curator.post(url, {"accept": "all"}).context["fingerprint"]
    by_hand(project.patients.get(), lead, age=70)
    page = curator.post(url, {"import": "", "accept": "all", "shown": shown})
    assert (page.context["held_count"], page.context["change_count"]) == (1, 0)


def test_a_sites_sheet_does_not_add_again_a_patient_who_has_left_it(curator, project, lead, south):
    import_images(project, "patient,site\nP1,North\n")
    by_hand(project.patients.get(), lead, site_id=south.pk, pseudonym="Q-9")
    page = curator.get(deliver(curator, project, {"sheet.csv": b"patient,age\nP1,50\n"}))
    assert (page.context["held_count"], "Q-9" in page.text, "South" in page.text) == (1, False, False)
