from django.urls import reverse
from PIL import Image as Pillow
from playwright.sync_api import expect

from annotations.models import Batch, Image
from annotations.services.importing.uploads import CHUNK_BYTES
from tests.factories import noise, run_jobs


def test_an_upload_survives_a_broken_connection_and_a_reload(page_as, lead, project, tmp_path):
    Pillow.fromarray(noise(1400, 1100)).save(tmp_path / "a.bmp")
    (tmp_path / "sheet.csv").write_text("file;who;diagnosis\na.bmp;007;grade 3\n")
    page, arrived, broken_at = page_as(lead), [], [CHUNK_BYTES]

    def connection(route):
        offset = int(route.request.url.split("/")[-2])
        if offset in broken_at:
            route.abort("connectionreset")
        else:
            arrived.append(offset)
            route.continue_()

    def choose_and_send():
        page.goto(reverse("upload", args=[project.pk]))
        page.get_by_label("Choose files").set_input_files([tmp_path / "a.bmp", tmp_path / "sheet.csv"])
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.get_by_text("Connection lost, retrying")).to_be_visible()

    page.route("**/chunks/*/", connection)
    page.on("dialog", lambda dialog: dialog.accept())
    choose_and_send()
    expect(page.get_by_text("2.1 of 4.6 MB sent")).to_be_visible()
    choose_and_send()
    expect(page.get_by_text("Going on from the earlier upload")).to_be_visible()
    broken_at.clear()
    expect(page.get_by_text("Looking through the files")).to_be_visible()
    assert sorted(arrived) == [0, 0, CHUNK_BYTES, 2 * CHUNK_BYTES]

    run_jobs()
    expect(page.get_by_text("1 row will be left out")).to_be_visible()
    page.get_by_label("grade 3").select_option("severe")
    expect(page.get_by_text("1 row will be left out")).to_be_hidden()
    page.get_by_label("who", exact=True).select_option("patient")
    expect(page.get_by_text("No column holds the patient")).to_be_hidden()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Importing images")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Added: 1.")).to_be_visible()
    case = Image.objects.get().case
    assert (case.patient.pseudonym, case.reference, Batch.objects.count()) == ("007", "severe", 1)
