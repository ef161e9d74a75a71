"""On a slow link a page shows, and is used, before its scripts arrive."""

from contextlib import contextmanager

from django.urls import reverse
from PIL import Image as Pillow
from playwright.sync_api import expect

from tests.factories import noise, run_jobs


@contextmanager
def before_the_scripts(page, url):
    held = []
    page.route("**/bundle/*.js", lambda route: held.append(route))
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => document.readyState === 'interactive' && document.styleSheets.length")
    yield
    assert held
    page.route("**/bundle/*.js", lambda route: route.continue_())
    for route in held:
        route.continue_()
    page.wait_for_load_state()


def test_an_early_choice_reaches_the_import_preview(page_as, lead, project, tmp_path):
    Pillow.fromarray(noise(64, 64)).save(tmp_path / "a.png")
    (tmp_path / "sheet.csv").write_text("file,diagnosis\na.png,grade 3\n")
    page = page_as(lead)
    page.goto(reverse("upload", args=[project.pk]))
    page.get_by_label("Choose files").set_input_files([tmp_path / "a.png", tmp_path / "sheet.csv"])
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("Looking through the files")).to_be_visible()
    preview = page.url
    page.close()
    run_jobs()

    page = page_as(lead)
    with before_the_scripts(page, preview):
        expect(page.get_by_text("1 row will be left out")).to_be_visible()
        page.get_by_label("grade 3").select_option("severe")
    expect(page.get_by_text("1 row will be left out")).to_be_hidden()


def test_an_early_preset_brings_its_settings_and_going_back_keeps_an_edit(page_as, lead, project):
    page = page_as(lead)
    size = page.locator("[name=size]")
    with before_the_scripts(page, reverse("experiment-new", args=[project.pk])):
        expect(size).to_have_value("224")
        page.get_by_text("Published methods").click()
        page.get_by_label("Histology paper: MLP").check()
    expect(size).to_have_value("256")
    expect(page.locator("[name=samples]:checked")).to_have_value("cutouts")

    page.get_by_text("Advanced", exact=True).click()
    size.fill("192")
    page.goto(reverse("experiments", args=[project.pk]))
    page.go_back()
    expect(size).to_have_value("192")


def test_a_button_that_asks_first_waits_until_it_can_ask(page_as, lead, project, annotator):
    page, questions = page_as(lead), []
    page.on("dialog", lambda dialog: questions.append(dialog.message) or dialog.dismiss())
    member = annotator.memberships.get(project=project)
    remove = page.get_by_text("Remove from the project")
    with before_the_scripts(page, reverse("member", args=[member.pk])):
        expect(remove).to_be_attached()
        expect(remove).to_be_hidden()
    remove.click()
    assert questions == ["Remove this person from the project? Their work is kept."]
    assert annotator.memberships.filter(project=project).exists()
