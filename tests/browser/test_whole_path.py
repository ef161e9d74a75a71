"""From the link that the first start prints to a heat map, on a real server with real jobs."""

import os
import re
from contextlib import ExitStack

import pytest
from PIL import Image as Pillow
from playwright.sync_api import expect

from annotations.imaging.synthetic.epithelium import draw_epithelium
from annotations.models import Region
from raters.models import Read, Study
from tests.browser.controls import follow, press
from tests.browser.reading import answer, save_step, start_reading
from tests.factories import PASSWORD
from tests.processes import eventually, free_port, oralsite

PATIENTS = 10
JOB_TIMEOUT = 180_000


@pytest.fixture
def first_link(transactional_db):
    with ExitStack() as processes:
        server = processes.enter_context(oralsite("start", "--port", free_port()))
        if os.environ["REDIS_URL"]:
            processes.enter_context(oralsite("worker"))
        yield re.search(r"http\S+", server.stdout.readline())[0]


@pytest.fixture
def folder(tmp_path):
    rows = ["file,group,diagnosis", "lost.jpg,P99,severe"]
    for number in range(PATIENTS):
        grade = ("healthy", "severe")[number % 2]
        pixels = draw_epithelium(number, number % 2, width=640, height=480).pixels
        Pillow.fromarray(pixels).save(tmp_path / f"P{number}_{grade}.jpg")
        rows.append(f"P{number}_{grade}.jpg,P{number},{grade}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return tmp_path


def create_account(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Username").fill(name.replace(" ", "-"))
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create account")


def create_project(lead):
    follow(lead, "New project")
    lead.get_by_label("Name").fill("Tongue")
    lead.get_by_label("Our own grades").check()
    lead.get_by_label("Grades", exact=True).fill("healthy, severe")
    lead.get_by_label("Positive grades").fill("severe")
    press(lead, "Create project")


def invite_rater(lead):
    follow(lead, "People")
    lead.get_by_label("Rater:").check()
    press(lead, "Create link")
    return lead.get_by_label("Invitation link").input_value()


def upload(lead, folder):
    follow(lead, "Overview")
    follow(lead, "Upload images")
    lead.wait_for_load_state()
    lead.get_by_label("Choose a folder").set_input_files(folder)
    press(lead, "Upload")
    lead.get_by_label("group", exact=True).select_option("patient")
    press(lead, "Import")


def draw(lead):
    lead.locator(".gallery a").first.click()
    expect(lead.get_by_text("Saved", exact=True)).to_be_visible()
    lead.keyboard.press("p")
    for corner in [(300, 300), (500, 280), (450, 520), (300, 300)]:
        lead.mouse.click(*corner)
    lead.keyboard.press("c")
    lead.mouse.click(700, 450)


def read_all(rater, keys):
    rater.reload()
    start_reading(rater)
    for number, key in enumerate(keys, start=1):
        expect(rater.get_by_text(f"{number} of {len(keys)}")).to_be_visible()
        assert not re.search(r"P\d_(healthy|severe)", rater.content())
        answer(rater, key)
    expect(rater.get_by_text("Finished")).to_be_visible()


def test_from_the_first_link_to_a_heat_map(first_link, folder, new_page):
    origin = first_link.split("/join/")[0]
    lead, raters = new_page(origin), {name: new_page(origin) for name in ("Rater A", "Rater B")}
    create_account(lead, first_link, "Lead A")
    create_project(lead)
    for name, page in raters.items():
        create_account(page, invite_rater(lead), name)

    upload(lead, folder)
    expect(lead.get_by_role("row", name="lost.jpg")).to_contain_text("not among", timeout=JOB_TIMEOUT)
    follow(lead, "See the images")
    expect(lead.locator(".gallery .card")).to_have_count(PATIENTS)

    draw(lead)
    eventually(lambda: sorted(Region.objects.values_list("kind", flat=True)) == ["cutout", "polygon"])
    follow(lead, "Images")

    follow(lead, "Studies")
    follow(lead, "New study")
    lead.get_by_label("Name", exact=True).fill("First reading")
    for _ in range(3):
        save_step(lead)
    for name in raters:
        lead.get_by_label(name).check()
    for _ in range(2):
        save_step(lead)
    lead.get_by_role("button", name="Open study").dblclick()
    lead.get_by_role("button", name="Close study").wait_for()
    study = lead.url
    for page, keys in zip(raters.values(), ("1212121212", "1112221122"), strict=True):
        read_all(page, keys)
    assert (Study.objects.count(), Read.objects.count()) == (1, 2 * PATIENTS)

    follow(lead, "Models")
    follow(lead, "Train a model")
    expect(lead.get_by_role("radio", name="Tiles Recommended")).to_be_checked()
    lead.get_by_label("Name", exact=True).fill("Tile probe")
    press(lead, "Start training")
    expect(lead.get_by_role("progressbar")).to_be_visible()
    expect(lead.get_by_text("In patients that it never saw")).to_be_visible(timeout=JOB_TIMEOUT)

    lead.goto(study)
    lead.once("dialog", lambda dialog: dialog.accept())
    press(lead, "Close study")
    for name in (*raters, "Tile probe"):
        expect(lead.locator("#performance").get_by_role("row", name=name)).to_contain_text("n = 10")
    expect(lead.locator(".chart svg").first).to_be_visible()
    lead.locator("#performance").get_by_role("row", name="Tile probe").get_by_role("link").nth(3).click()
    lead.locator(".case-grid a").first.click()
    lead.wait_for_function(
        """() => {
          const canvas = document.querySelector(".heat-layer canvas");
          return canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
        }"""
    )
