"""Each tool under real pointer events, judged by the coordinates that the server stored."""

import pytest
from playwright.sync_api import expect
from shapely import LineString, Point, Polygon, box
from shapely.geometry import shape

from tests.browser.workspace import Workspace
from tests.factories import add_image, add_region, noise

SQUARE = (100, 100, 200, 200)
TRIANGLE = [(20, 120), (80, 120), (50, 180)]


@pytest.fixture
def image(project):
    return add_image(project, pixels=noise(400, 300))


@pytest.fixture
def open_bench(page_as, annotator, image):
    return lambda **options: Workspace(page_as(annotator, **options), image)


def assert_stored(bench, *expected):
    """The regions, oldest first, are these shapes to within a pixel."""
    stored = [shape(region.geometry) for region in bench.saved()]
    assert len(stored) == len(expected)
    for found, wanted in zip(stored, expected, strict=True):
        assert found.is_valid
        assert found.hausdorff_distance(wanted) < 1, found.wkt
        assert found.area == pytest.approx(wanted.area, rel=0.05)


def brush_radius(bench):
    (left, _), (right, _) = bench.positions([(0, 0), (1, 0)])
    return int(bench.page.locator("#brush-size").input_value()) / 2 / (right - left)


def test_polygon_freehand_rectangle_and_a_hole_each_undo_in_one_step(open_bench):
    bench, loop = open_bench(), [(250, 100), (330, 110), (340, 200), (260, 180)]
    bench.press("p")
    for corner in [*TRIANGLE[:2], (90, 250)]:
        bench.click(*corner)
    bench.press("Control+z")
    bench.click(*TRIANGLE[2])
    bench.press("Enter", "d")
    bench.drag(*loop)
    bench.press("r")
    bench.drag((200, 200), (100, 100))
    bench.press("s")
    bench.drag((120, 120), (160, 150))
    holed = box(*SQUARE) - box(120, 120, 160, 150)
    assert_stored(bench, Polygon(TRIANGLE), Polygon(loop), holed)

    bench.press("Control+z", "Control+z")
    assert_stored(bench, Polygon(TRIANGLE), Polygon(loop))
    bench.page.get_by_role("button", name="Redo").click()
    bench.press("Control+y")
    assert_stored(bench, Polygon(TRIANGLE), Polygon(loop), holed)


def test_the_brush_and_eraser_change_ones_own_shape_but_not_a_colleagues(open_bench, image, lead):
    add_region(image, SQUARE, author=lead)
    bench = open_bench()
    first, second, rub = [(150, 150), (300, 150)], [(300, 150), (300, 240)], [(180, 80), (180, 220)]
    bench.press("b", "w")
    radius = brush_radius(bench)
    bench.drag(*first)
    bench.drag(*second)
    painted = LineString([*first, second[1]]).buffer(radius)
    assert_stored(bench, box(*SQUARE), painted)

    bench.press("e")
    bench.drag(*rub)
    assert_stored(bench, box(*SQUARE), painted - LineString(rub).buffer(radius))
    bench.press("Control+z", "b")
    bench.click(50, 50)
    assert_stored(bench, box(*SQUARE), painted, Point(50, 50).buffer(radius))


def test_corners_are_moved_added_and_deleted(open_bench, image):
    add_region(image, SQUARE)
    bench = open_bench()
    bench.click(150, 150)
    bench.drag((200, 200), (260, 220))
    bench.drag((150, 100), (150, 60))
    bench.click(100, 200)
    bench.press("Delete")
    assert_stored(bench, Polygon([(100, 100), (150, 60), (200, 100), (260, 220)]))

    for corner in [(150, 60), (100, 100)]:
        bench.click(*corner)
        bench.press("Delete")
    expect(bench.page.get_by_role("alert")).to_contain_text("needs three corners")
    assert_stored(bench, Polygon([(100, 100), (200, 100), (260, 220)]))


def test_several_regions_are_moved_relabelled_and_deleted_together(open_bench, image, project):
    project.labels.filter(name="severe").update(key="7")
    project.labels.filter(name="healthy").update(key="8", retired=True)
    far = (20, 240, 60, 280)
    for bounds, kind in [(SQUARE, "polygon"), ((250, 100, 314, 164), "cutout"), (far, "polygon")]:
        add_region(image, bounds, kind=kind)
    bench = open_bench()
    expect(bench.page.get_by_role("radio", name="healthy")).to_have_count(0)
    bench.page.keyboard.down("Shift")
    bench.click(150, 150)
    bench.drag((230, 80), (330, 180))
    bench.page.keyboard.up("Shift")
    bench.drag((150, 150), (350, 170))
    bench.press("7", "8")
    moved = [box(186, 120, 286, 220), box(336, 120, 400, 184), box(*far)]
    assert_stored(bench, *moved)
    assert [str(region.label) for region in bench.saved()] == ["severe", "severe", "None"]

    bench.press("Delete")
    assert_stored(bench, box(*far))
    bench.press("Control+z")
    assert_stored(bench, *moved)


def test_hidden_regions_are_out_of_reach(open_bench, image, project):
    shapes = [SQUARE, (250, 100, 300, 200), (20, 20, 60, 60)]
    for bounds, label in zip(shapes, [None, project.labels.get(name="severe"), None], strict=True):
        add_region(image, bounds, label=label)
    bench = open_bench()
    bench.click(150, 150)
    bench.press("x")
    bench.page.get_by_role("button", name="Hide severe").click()
    bench.press("Control+a", "Delete", "z", "h", "Control+a", "Delete")
    assert_stored(bench, box(*shapes[0]), box(*shapes[1]))
    bench.press("h", "Control+a", "Delete")
    assert_stored(bench)


def test_a_cutout_is_stamped_once_at_the_projects_size_and_inside_the_image(open_bench, project):
    project.cutout_size = 64
    project.save()
    bench = open_bench()
    bench.press("c")
    bench.click(200.3, 150.3, click_count=2)
    bench.page.locator("#cutout-size").fill("100")
    bench.click(390, 290)
    assert [shape(region.geometry).bounds for region in bench.saved()] == [
        (168, 118, 232, 182),
        (300, 200, 400, 300),
    ]


def test_faulty_shapes_are_repaired_or_refused_and_the_others_kept(page_as, annotator, project):
    bench = Workspace(page_as(annotator), add_image(project, pixels=noise(200, 300)))
    bench.polygon((20, 100), (120, 200), (120, 100), (20, 200))
    bench.press("r")
    bench.drag((-60, 100), (-20, 200))
    expect(bench.page.get_by_role("alert")).to_contain_text("no part of the image")
    bench.drag((150, 100), (250, 200))
    halves = Polygon([(20, 100), (70, 150), (20, 200)]) | Polygon([(120, 100), (70, 150), (120, 200)])
    assert_stored(bench, halves, box(150, 100, 200, 200))


def test_drawing_on_a_turned_image_stores_the_images_own_coordinates(open_bench):
    bench, corners = open_bench(), [(150, 100), (250, 120), (200, 200)]
    bench.turn(3)
    bench.polygon(*corners)
    bench.press("r")
    bench.drag((150, 150), (250, 150))
    assert_stored(bench, Polygon(corners), Polygon([(150, 150), (200, 100), (250, 150), (200, 200)]))


def test_a_finger_draws_until_a_pen_does_and_two_fingers_zoom(open_bench):
    bench, loop = open_bench(has_touch=True), [(250, 100), (330, 110), (340, 200), (260, 180)]
    bench.press("p")
    for corner in [*TRIANGLE, TRIANGLE[0]]:
        bench.touch([corner])
    bench.press("r")
    bench.touch([(100, 100), (150, 150), (200, 200)])

    bench.touch([(x, 150) for x in (180, 170, 150, 120)], [(x, 150) for x in (220, 230, 250, 280)])
    expect(bench.page.locator(".overview")).to_be_visible()
    bench.press("f", "d")
    bench.stroke_with_pen(*loop)
    bench.touch([(20, 220), (80, 220), (50, 280)])
    assert_stored(bench, Polygon(TRIANGLE), box(*SQUARE), Polygon(loop))
