from django.urls import reverse
from playwright.sync_api import expect

from annotations.models import Comment, Region
from annotations.services.records.sightings import drawn_unblinded
from annotations.services.regions.review import submit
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
