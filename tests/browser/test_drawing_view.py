"""Looking at an image: measurements, links, keys, and images with very many regions."""

import pytest
from playwright.sync_api import expect
from shapely.geometry import shape

from oralsite.projects.roles import Role
from tests.browser.workspace import Workspace
from tests.crowded_image import LONG_OUTLINE, crowd
from tests.factories import add_image, add_member, add_region, noise
from tests.processes import eventually

NO_WEBGL = """{
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.includes("webgl") ? null : getContext.call(this, kind, ...rest);
  };
}"""
IS_PAINTED = """(layer) => {
  const canvas = document.querySelector(`${layer} canvas`);
  return canvas?.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3];
}"""


@pytest.fixture
def image(project):
    return add_image(project, pixels=noise(400, 300))


def figure(locator, unit):
    expect(locator).to_contain_text(unit)
    return float(locator.inner_text().split()[0])


def test_a_viewer_measures_in_microns_and_cannot_move_anything(page_as, project, image):
    image.microns_per_pixel = 0.5
    image.save()
    add_region(image, (100, 100, 200, 160))
    bench = Workspace(page_as(add_member(project, "viewer", Role.VIEWER)), image)
    page = bench.page
    bench.click(150, 150)
    expect(page.locator("#measures dd")).to_have_text(["1", "1,500 µm²", "160 µm"])
    bench.press("u")
    bench.click(100, 100)
    bench.click(220, 260)
    assert figure(page.locator("#ruler-length"), "µm") == pytest.approx(100, abs=0.5)

    bar = page.locator(".scale-bar")
    (left, _), (right, _) = bench.positions([(0, 0), (figure(bar, "µm") / 0.5, 0)])
    assert bar.bounding_box()["width"] == pytest.approx(right - left, abs=1)

    bench.press("v")
    bench.drag((150, 130), (250, 130))
    expect(page.locator(".overview")).to_be_visible()
    assert image.regions.get().version == 1


def test_a_link_opens_on_its_region_and_the_overview_leads_elsewhere(page_as, annotator, image):
    region = add_region(image, (300, 20, 340, 60))
    add_region(image, (40, 200, 100, 260))
    page = Workspace(page_as(annotator), image, f"?region={region.pk}").page
    area = page.locator("#selected-area")
    expect(area).to_have_text("1,600 px²")
    page.keyboard.press("Escape")
    page.locator("#viewer").click()
    expect(area).to_have_text("1,600 px²")

    page.locator(".overview").click(position={"x": 70 * 0.4, "y": 230 * 0.4})
    page.locator("#viewer").click()
    expect(area).to_have_text("3,600 px²")


def test_keys_adjust_the_picture_and_are_listed(page_as, annotator, image):
    bench = Workspace(page_as(annotator), image)
    picture = bench.page.locator(".image-layer")
    bench.press("'", "<")
    expect(picture).to_have_css("filter", "brightness(1.1) contrast(0.9)")
    bench.press("/", "?")
    expect(picture).to_have_css("filter", "none")
    for line in ("BBrush", "Ctrl+ZUndo", "SCut a hole", "YHistory"):
        expect(bench.page.get_by_role("dialog")).to_contain_text(line)
    bench.press("b", "Escape")
    expect(bench.page.locator("[data-tool=select]")).to_have_attribute("aria-pressed", "true")


def test_it_works_under_the_strict_policy_without_webgl(page_as, annotator, image):
    page = page_as(annotator)
    page.add_init_script(NO_WEBGL)
    bench = Workspace(page, image)
    policy = page.request.get(page.url).headers["content-security-policy"]
    assert "'self'" in policy
    assert "unsafe" not in policy
    assert page.evaluate("document.createElement('canvas').getContext('webgl2')") is None
    bench.polygon((100, 100), (300, 100), (200, 250))
    assert len(bench.saved()) == 1
    for layer in (".image-layer", ".region-layer"):
        eventually(lambda layer=layer: page.evaluate(IS_PAINTED, layer))


def test_3000_polygons_and_one_of_5000_corners_are_panned_selected_and_saved(page_as, annotator, project):
    image = add_image(project, pixels=noise(1200, 1000))
    long = crowd(image)
    left, top, right, bottom = shape(long.geometry).bounds
    bench = Workspace(page_as(annotator), image)
    expect(bench.page.locator("#counts")).to_contain_text("Polygons: 3001")

    bench.press("b")
    bench.page.mouse.move(*bench.at(600, 500))
    bench.page.keyboard.down("Space")
    bench.drag((600, 500), (300, 300), (300, 300), steps=2)
    bench.page.keyboard.up("Space")
    expect(bench.page.locator(".overview")).to_be_visible()
    bench.press("v", "f")
    bench.click(600, 500)
    bench.drag((600, 500), (700, 500), steps=2)

    [moved] = [region for region in bench.saved() if region.version > 1]
    assert moved.pk == long.pk
    assert len(moved.geometry["coordinates"][0]) == LONG_OUTLINE + 1
    assert shape(moved.geometry).bounds == pytest.approx((left + 100, top, right + 100, bottom), abs=1.5)
    assert image.regions.count() == 3001
