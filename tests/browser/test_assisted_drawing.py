import pytest
import shapely
from django.urls import reverse
from playwright.sync_api import expect

from annotations.geometry.patches import PatchRule, patch_corners
from annotations.geometry.repair import from_geojson
from tests.annotations.tissue import BORDER_Y, LESION, add_mouth, add_section, overlap
from tests.browser.workspace import Workspace
from tests.factories import add_region, run_jobs


def shapes(regions):
    return sorted((from_geojson(region.geometry) for region in regions), key=lambda shape: shape.bounds)


def bounds(regions):
    return [shape.bounds for shape in shapes(regions)]


def saved(workspace, counts):
    expect(workspace.page.locator("#counts")).to_have_text(counts)
    return workspace.saved()


def test_a_traced_border_and_one_confirmation_place_a_row_in_one_undo_step(project, annotator, page_as):
    project.cutout_size = 100
    project.save()
    page = page_as(annotator)
    workspace = Workspace(page, add_section(project))
    workspace.press("l", "2")
    workspace.drag((50, BORDER_Y), (400, BORDER_Y))
    workspace.click(750, BORDER_Y)
    workspace.click(760, 20)
    workspace.press("Delete")
    expect(page.locator("#border .proposal-status:not([aria-busy])")).to_have_text("Cutouts to place: 7")
    assert workspace.saved() == []

    workspace.press("Enter")
    placed = saved(workspace, "Polygons: 0 · Cutouts: 7")
    assert {(region.kind, region.label.name) for region in placed} == {("cutout", "severe")}
    row = [(left, BORDER_Y - 75, left + 100, BORDER_Y + 25) for left in range(33, 700, 100)]
    assert bounds(placed) == [pytest.approx(square, abs=1) for square in row]

    workspace.press("v")
    workspace.click(80, 260)
    workspace.press("Delete")
    workspace.click(180, 260)
    workspace.drag((180, 260), (180, 160))
    edited = bounds(saved(workspace, "Polygons: 0 · Cutouts: 6"))
    assert edited == [pytest.approx((133, 125, 233, 225), abs=2), *bounds(placed)[2:]]
    workspace.press(*["Control+z"] * 3)
    assert saved(workspace, "Polygons: 0 · Cutouts: 0") == []


def test_the_row_follows_its_settings_and_outlasts_a_lost_connection(project, annotator, page_as):
    page = page_as(annotator)
    workspace = Workspace(page, add_section(project))
    workspace.press("l")
    page.context.set_offline(True)
    workspace.drag((750, BORDER_Y), (50, BORDER_Y))
    expect(page.locator("#border")).to_contain_text("did not answer")
    page.context.set_offline(False)
    workspace.press("Enter")
    expect(page.locator("#border")).to_contain_text("Cutouts to place: 3")

    workspace.press("s")
    for name, value in {"size": "80", "spacing": "200", "depth": "90"}.items():
        page.fill(f"#border-{name}", value)
    page.click("#border-place")
    row = [(left, BORDER_Y - 8, left + 80, BORDER_Y + 72) for left in range(44, 700, 160)]
    assert bounds(saved(workspace, "Polygons: 0 · Cutouts: 5")) == [pytest.approx(one, abs=1) for one in row]


def test_a_box_and_two_clicks_give_an_outline_with_a_hole_and_a_second_part(project, annotator, page_as):
    lesion = (LESION | shapely.Point(590, 200).buffer(35)) - shapely.Point(300, 250).buffer(35)
    page = page_as(annotator)
    workspace = Workspace(page, add_mouth(project, lesion))
    workspace.press("g")
    workspace.drag((510, 390), (170, 120))
    expect(page.locator("#assist")).to_contain_text("Click to correct it")
    workspace.click(300, 250)
    workspace.click(590, 200)
    workspace.click(700, 500)
    workspace.press("Control+z", "Enter")

    [outline] = shapes(saved(workspace, "Polygons: 1 · Cutouts: 0"))
    assert overlap(outline, lesion) > 0.92
    assert sorted(len(part.interiors) for part in outline.geoms) == [0, 1]


def test_one_click_gives_an_outline_at_once_and_a_better_one_when_prepared(project, annotator, page_as):
    satellite = shapely.Point(650, 120).buffer(40)
    page = page_as(annotator)
    workspace, panel = Workspace(page, add_mouth(project, LESION | satellite)), page.locator("#assist")
    workspace.press("g")
    expect(panel.get_by_text("Preparing the image")).to_be_visible()
    workspace.click(260, 200)
    expect(panel).to_contain_text("Click to correct it")

    with page.expect_response(lambda one: one.url.endswith("/assisted-outline/"), timeout=120_000) as again:
        run_jobs()
    assert again.value.json()["method"] == "sam"
    expect(panel.get_by_text("The image is ready")).to_be_visible()
    workspace.click(650, 120)
    workspace.press("Enter")
    [outline] = shapes(saved(workspace, "Polygons: 1 · Cutouts: 0"))
    assert overlap(outline, LESION | satellite) > 0.95


def test_without_weights_the_assist_says_why_and_still_outlines(
    project, annotator, page_as, settings, tmp_path
):
    settings.WEIGHTS_DIR = str(tmp_path)
    page = page_as(annotator)
    workspace, panel = Workspace(page, add_mouth(project)), page.locator("#assist")
    workspace.press("g")
    expect(panel.get_by_text("Preparing the image")).to_be_visible()
    run_jobs()
    expect(panel.get_by_text("not in the weights folder")).to_be_visible()
    workspace.click(700, 500)
    workspace.press("Delete")
    expect(page.locator("#assist-keep")).to_be_disabled()
    workspace.click(260, 200)
    workspace.press("Enter")
    assert overlap(*shapes(saved(workspace, "Polygons: 1 · Cutouts: 0")), LESION) > 0.9


def test_a_border_is_traced_by_finger_and_pen_and_a_resting_hand_adds_nothing(project, annotator, page_as):
    project.cutout_size = 100
    project.save()
    workspace = Workspace(page_as(annotator, has_touch=True), add_section(project))
    workspace.press("l")
    workspace.touch([(x, BORDER_Y) for x in (50, 200, 400)])
    workspace.stroke_with_pen((420, BORDER_Y), (600, BORDER_Y), (750, BORDER_Y))
    workspace.touch([(760, 20)])
    workspace.page.tap("#border-place")
    row = [(left, BORDER_Y - 75, left + 100, BORDER_Y + 25) for left in range(33, 700, 100)]
    expected = [pytest.approx(square, abs=1) for square in row]
    assert bounds(saved(workspace, "Polygons: 0 · Cutouts: 7")) == expected

    workspace.press("c")
    workspace.touch([(100, 500)])
    workspace.page.get_by_label("Draw with a finger").tap()
    workspace.touch([(700, 100)])
    assert bounds(saved(workspace, "Polygons: 0 · Cutouts: 8"))[-1] == pytest.approx(
        (650, 50, 750, 150), abs=1
    )


def test_an_outline_is_boxed_by_finger_and_corrected_by_pen(project, annotator, page_as):
    lesion = LESION | shapely.Point(590, 200).buffer(35)
    workspace = Workspace(page_as(annotator, has_touch=True), add_mouth(project, lesion))
    workspace.press("g")
    workspace.touch([(170, 120), (300, 250), (510, 390)])
    expect(workspace.page.locator("#assist")).to_contain_text("Click to correct it")
    workspace.stroke_with_pen((590, 200))
    workspace.touch([(700, 500)])
    workspace.page.tap("#assist-keep")
    [outline] = shapes(saved(workspace, "Polygons: 1 · Cutouts: 0"))
    assert overlap(outline, lesion) > 0.92


def test_the_patch_preview_follows_the_polygons_and_its_settings(project, annotator, page_as):
    image, page = add_mouth(project), page_as(annotator)
    add_region(image, (20, 20, 84, 84))
    workspace, status = Workspace(page, image), page.locator("#patches .outcome")
    workspace.press("t")
    expect(status).to_have_text("Patches: 0 · Polygons too small: 1")

    workspace.polygon((150, 100), (700, 150), (400, 550))
    drawn = shapes(saved(workspace, "Polygons: 2 · Cutouts: 0"))

    def count(*rule):
        return sum(len(patch_corners(shape, PatchRule(*rule), 800, 600)) for shape in drawn)

    expect(status).to_have_text(f"Patches: {count(128, 50, 80)} · Polygons too small: 1")
    for name, value in {"size": "48", "stride": "100", "share": "95"}.items():
        page.fill(f"#patch-{name}", value)
    expect(status).to_have_text(f"Patches: {count(48, 100, 95)} · Polygons too small: 0")


def test_a_cutout_is_relabelled_in_the_gallery_and_opened_from_it(project, annotator, page_as):
    image, page = add_section(project), page_as(annotator)
    wrong, _ = (add_region(image, (left, 225, left + 100, 325), kind="cutout") for left in (50, 300))
    page.goto(reverse("images", args=[project.pk]))
    page.get_by_role("link", name="Cutouts", exact=True).click()
    page.locator("[name=id]").first.check()
    page.select_option("#new-label", label="healthy")
    page.get_by_role("button", name="Relabel").click()
    expect(page.get_by_text("1 cutout relabelled.")).to_be_visible()
    assert image.regions.get(label__name="healthy") == wrong

    page.locator(".cutouts img").click()
    expect(page.locator("#selected-count")).to_contain_text("1")
    assert page.url.endswith(f"?region={wrong.pk}")
