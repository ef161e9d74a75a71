import json
from uuid import uuid4

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Comment, Region
from annotations.services.records.sightings import drawn_unblinded
from annotations.services.regions.review import approve, submit
from oralsite.projects.roles import Role
from tests.browser.workspace import Workspace
from tests.factories import add_image, add_member, noise


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_assign_draw_submit_return_mend_approve(project, lead, annotator, page_as):
    reviewer = add_member(project, "reviewer", Role.REVIEWER)
    for patient in "AB":
        add_image(project, patient=patient, diagnosis="severe", pixels=noise(600, 400))
    leading = page_as(lead)
    leading.goto(reverse("review", args=[project.pk]))
    leading.get_by_role("link", name="Set up review").click()
    leading.get_by_label("Review regions before training").check()
    leading.get_by_label("Hide the diagnosis").check()
    press(leading, "Save")
    leading.get_by_role("link", name="Assign images").click()
    leading.get_by_label("Annotator (Annotator)").check()
    press(leading, "Assign")
    first, second = (task.image for task in annotator.annotation_tasks.all())

    drawing = page_as(annotator)
    with drawing.expect_response(lambda response: f"/images/{second.pk}/tiles/0/" in response.url):
        bench = Workspace(drawing, first)
    bench.polygon((100, 100), (300, 100), (300, 250))
    press(drawing, "Submit for review")
    assert drawing.url.endswith(reverse("image", args=[second.pk]))

    reviewing = page_as(reviewer)
    checking = Workspace(reviewing, first)
    reviewing.get_by_role("button", name="Return").click()
    expect(reviewing.get_by_text("Say what to change")).to_be_visible()
    checking.click(260, 140)
    checking.press("m")
    reviewing.keyboard.type("Include the <b>lower</b> part")
    checking.press("Enter")
    expect(reviewing.locator("#viewer .pin")).to_be_visible()
    press(reviewing, "Return")
    expect(reviewing.get_by_text("Nothing has been submitted")).to_be_visible()

    drawing.goto(reverse("project", args=[project.pk]))
    drawing.get_by_role("link", name="Annotate", exact=True).click()
    bench.ready()
    expect(drawing.get_by_text("Include the <b>lower</b> part")).to_be_visible()
    pin, (x, y) = drawing.locator("#viewer .pin").bounding_box(), bench.at(300, 100)
    assert abs(pin["x"] - x) < 10
    assert abs(pin["y"] + pin["height"] - y) < 10
    bench.polygon((100, 280), (300, 280), (300, 380))
    drawing.get_by_role("button", name="Resolve").click()
    expect(drawing.locator("#viewer .pin")).to_have_count(0)
    assert Comment.objects.get().resolved
    press(drawing, "Submit for review")

    reviewing.reload()
    reviewing.get_by_role("link", name="Start reviewing").click()
    checking.ready()
    press(reviewing, "Approve")
    assert Region.objects.approved().filter(image=first, author=annotator).count() == 2
    assert drawn_unblinded(project) == set()


def test_a_change_to_a_submitted_image_blocks_nothing_and_is_saved_once_it_is_taken_back(
    project, annotator, page_as
):
    project.review_required = True
    project.save()
    first, second = (add_image(project, patient=patient, pixels=noise(600, 400)) for patient in "AB")
    page = page_as(annotator)
    bench = Workspace(page, first)
    submit(image=first, annotator=annotator)
    bench.polygon((100, 100), (300, 100), (300, 250))
    expect(page.locator("#notice")).to_contain_text("Take it back")

    Workspace(page, second).polygon((100, 100), (300, 100), (300, 250))
    expect(page.locator("#save-state [data-state=held]")).to_be_visible()
    expect(page.locator("#notice")).to_be_hidden()
    press(page, "Submit for review")
    assert second.tasks.get().state == "submitted"

    bench = Workspace(page, first)
    press(page, "Take back to change")
    bench.ready()
    assert len(bench.saved()) == 1


@pytest.mark.parametrize(
    ("answer", "regions", "state"), [("Save them anyway", 1, "assigned"), ("Discard them", 0, "approved")]
)
def test_a_kept_change_asks_before_it_reopens_approved_work(
    project, lead, annotator, page_as, answer, regions, state
):
    project.review_required = True
    project.save()
    first, second = (add_image(project, patient=patient, pixels=noise(600, 400)) for patient in "AB")
    page = page_as(annotator)
    bench = Workspace(page, first)
    task = submit(image=first, annotator=annotator)
    bench.polygon((100, 100), (300, 100), (300, 250))
    expect(page.locator("#notice")).to_contain_text("Take it back")
    approve(task=task, seen={}, reviewer=lead)

    Workspace(page, second)
    page.get_by_role("button", name="Later").click()
    page.reload()
    page.get_by_role("link", name="See them and decide").click()
    expect(page.locator("#overtaken")).to_contain_text("Saving would reopen it")
    expect(page.locator("#counts")).to_contain_text("Polygons: 1")
    assert (first.regions.count(), first.tasks.get().state) == (0, "approved")
    press(page, answer)
    bench.ready()
    assert (len(bench.saved()), first.tasks.get().state) == (regions, state)


def test_a_change_that_the_first_release_kept_asks_only_where_review_has_moved_on(
    project, lead, annotator, page_as
):
    project.review_required = True
    project.save()
    approved, untouched = (add_image(project, patient=patient) for patient in "AB")
    approve(task=submit(image=approved, annotator=annotator), seen={}, reviewer=lead)
    page = page_as(annotator)
    bench = Workspace(page, untouched)
    triangle = {"type": "Polygon", "coordinates": [[[4, 4], [24, 4], [24, 24], [4, 4]]]}
    for order, image in enumerate((approved, untouched)):
        region = {"id": str(uuid4()), "kind": "polygon", "geometry": triangle, "label": None}
        change = {"id": str(uuid4()), "url": f"/api/images/{image.pk}/regions/", "page": "p", "order": order}
        change["region"] = region | {"deleted": False, "version": 0}
        stored = [f"oralsite.draft.{annotator.pk}.{change['id']}", json.dumps(change)]
        page.evaluate("(stored) => localStorage.setItem(...stored)", stored)
    page.reload()
    bench.ready()
    expect(page.locator("#save-state [data-state=held]")).to_be_visible()
    expect(page.get_by_role("link", name="See them and decide")).to_be_visible()
    assert (approved.regions.count(), untouched.regions.count()) == (0, 1)


def test_an_open_polygon_is_dropped_only_with_consent(project, annotator, page_as):
    project.review_required = True
    project.save()
    first, _ = (add_image(project, patient=patient, pixels=noise(600, 400)) for patient in "AB")
    page, questions = page_as(annotator), []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    bench = Workspace(page, first)
    bench.press("p")
    bench.click(100, 100)
    bench.click(300, 100)
    bench.press("p")
    assert questions == []

    for corner in (100, 100), (300, 100), (300, 250):
        bench.click(*corner)
    bench.press("c", "]")
    page.get_by_role("button", name="Submit for review").click()
    assert ["not finished" in question for question in questions] == [True] * 3
    bench.press("Enter")
    assert len(bench.saved()) == 1
    assert not first.tasks.exists()
