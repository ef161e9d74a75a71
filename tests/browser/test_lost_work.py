"""The ways in which annotation tools lose work."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect
from shapely.geometry import shape

from annotations.models import Region
from oralsite.projects.roles import Role
from tests.browser.workspace import Workspace
from tests.factories import PASSWORD, add_image, add_member, add_region, noise
from tests.processes import eventually

TRIANGLES = [[(x, 20), (x + 60, 20), (x + 30, 80)] for x in (20, 120, 220)]
SQUARE = (100, 100, 200, 200)


@pytest.fixture
def image(project):
    return add_image(project, pixels=noise(400, 300))


@pytest.fixture
def bench(page_as, annotator, image):
    return Workspace(page_as(annotator), image)


def bounds(regions):
    return sorted(tuple(round(edge) for edge in shape(region.geometry).bounds) for region in regions)


def drag_corner(bench, to):
    bench.press("v")
    bench.click(150, 150)
    bench.drag((200, 200), to)


def expect_not_saved(bench):
    expect(bench.page.locator("#save-state :visible").first).to_contain_text("Not saved")


def test_work_drawn_offline_survives_closing_the_tab(bench, image):
    bench.polygon(*TRIANGLES[0])
    bench.saved()
    context = bench.page.context
    context.set_offline(True)
    bench.polygon(*TRIANGLES[1])
    bench.polygon(*TRIANGLES[2])
    expect_not_saved(bench)
    bench.page.close()
    context.set_offline(False)
    assert len(Workspace(context.new_page(), image).saved()) == 3


def test_work_drawn_after_the_login_expired_is_saved_after_signing_in(bench, annotator):
    Session.objects.all().delete()
    bench.polygon(*TRIANGLES[0])
    expect_not_saved(bench)
    assert not Region.objects.exists()

    bench.page.get_by_role("link", name="sign in again").click()
    bench.page.locator("[name=login]").fill(annotator.username)
    bench.page.locator("[name=password]").fill(PASSWORD)
    bench.page.get_by_role("button", name="Sign in").click()
    bench.ready()
    assert bounds(bench.saved()) == [(20, 20, 80, 80)]


def test_a_draft_is_not_saved_under_the_next_persons_login(bench, page_as, lead):
    bench.page.context.add_cookies(page_as(lead).context.cookies())
    bench.polygon(*TRIANGLES[0])
    expect_not_saved(bench)
    assert not Region.objects.exists()


def test_two_tabs_that_edit_one_polygon_keep_both_versions(page_as, annotator, image):
    add_region(image, SQUARE, author=annotator)
    first, second = (Workspace(page_as(annotator), image) for _ in range(2))
    second.page.route("**/changes/*", lambda route: route.abort())
    drag_corner(first, (260, 200))
    first.saved()
    drag_corner(second, (200, 260))
    expect(second.page.get_by_role("alert")).to_contain_text("Both versions are kept")
    assert bounds(second.saved()) == [(100, 100, 200, 260), (100, 100, 260, 200)]


def test_an_edit_is_saved_when_the_next_image_is_opened_at_once(page_as, annotator, image, project):
    add_region(image, SQUARE, author=annotator)
    add_image(project)
    bench = Workspace(page_as(annotator), image)
    # The first attempt never arrives, as on a slow connection.
    bench.page.route("**/regions/*-*/", lambda route: None, times=1)
    drag_corner(bench, (260, 200))
    with bench.page.expect_navigation():
        bench.page.keyboard.press("]")
    bench.ready()
    assert bounds(bench.saved()) == [(100, 100, 260, 200)]


def test_shapes_with_a_label_that_was_retired_meanwhile_are_kept(bench, project):
    bench.page.context.set_offline(True)
    bench.polygon(*TRIANGLES[0])
    bench.page.get_by_role("radio", name="severe").check()
    bench.polygon(*TRIANGLES[1])
    project.labels.filter(name="severe").update(retired=True)
    bench.page.context.set_offline(False)
    assert [str(region.label) for region in bench.saved()] == ["None", "severe"]


def test_the_tools_start_although_the_first_request_for_regions_fails(page_as, annotator, image):
    add_region(image, SQUARE)
    page = page_as(annotator)
    page.route("**/changes/*", lambda route: route.abort(), times=1)
    Workspace(page, image)
    expect(page.locator("#counts")).to_contain_text("Polygons: 1")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_anothers_region_appears_without_a_reload(bench, image, lead):
    add_region(image, SQUARE, author=lead)
    expect(bench.page.locator("#counts")).to_contain_text("Polygons: 1")


def test_a_deleted_regions_first_revision_can_be_restored_after_a_reload(page_as, annotator, image):
    add_region(image, SQUARE, author=annotator)
    bench = Workspace(page_as(annotator), image)
    drag_corner(bench, (260, 200))
    bench.press("Delete")
    assert bench.saved() == []

    bench = Workspace(bench.page, image)
    bench.press("y")
    bench.page.locator("#history li", has_text="drawn").get_by_role("button", name="Restore").click()
    assert bounds(bench.saved()) == [SQUARE]


def test_a_reviewer_compares_two_annotators_and_adopts_their_majority(page_as, project, annotator, image):
    add_region(image, SQUARE, author=annotator)
    add_region(image, (150, 100, 250, 200), author=add_member(project, "annotator-b", Role.ANNOTATOR))
    bench = Workspace(page_as(add_member(project, "reviewer", Role.REVIEWER)), image)
    bench.press("o")
    expect(bench.page.locator("#agreement tbody td")).to_have_text(["Annotator, Annotator B", "0.50", "0.33"])
    bench.page.get_by_role("button", name="Adopt the majority outline").click()
    eventually(lambda: bounds(image.regions.present()) == [(150, 100, 200, 200)])


def test_one_lesion_under_two_labels_gets_its_overlap_and_a_hint(page_as, project, lead, annotator, image):
    add_region(image, SQUARE, author=annotator)
    add_region(image, SQUARE, author=lead, label=project.labels.get(name="severe"))
    bench = Workspace(page_as(lead), image)
    bench.press("o")
    expect(bench.page.locator(".any-label td")).to_have_text(["Lead, Annotator", "1.00", "1.00"])
    expect(bench.page.locator(".label-hint")).to_contain_text("different labels to 100% of the area")
    expect(bench.page.get_by_text("counts as a label of its own")).to_be_visible()
