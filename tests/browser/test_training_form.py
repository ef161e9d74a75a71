from django.urls import reverse
from playwright.sync_api import expect

from classifier.models import Experiment
from tests.classifier.cohort import add_photographs, graded_project
from tests.factories import add_region


def test_the_answers_set_the_model_and_outlast_an_error(page_as, lead):
    project = graded_project(lead, none=2, mild=2, severe=2)
    add_photographs(project)
    for image in project.images.filter(kind="photograph"):
        add_region(image, (0, 0, 32, 32))
    page = page_as(lead)
    page.goto(reverse("experiment-new", args=[project.pk]))
    size, regions = page.locator("[name=size]"), page.get_by_role("radio", name="Regions Recommended")

    def answer(value):
        return page.locator(f"[type=radio][value={value}]")

    expect(answer("images")).to_be_hidden()
    answer("photograph").check()
    expect(regions).to_be_checked()
    answer("patches").check()
    expect(size).to_have_value("128")
    answer("histology").check()
    expect(answer("patches")).to_be_hidden()
    expect(size).to_have_value("224")

    page.get_by_text("Published methods").click()
    page.get_by_label("Histology paper: MLP").check()
    expect(page.get_by_role("radio", name="This project has none yet")).to_be_checked()
    answer("images").check()
    page.get_by_label("Proposed: DINOv2-small").check()
    page.get_by_role("radio", name="The grade").check()
    expect(page.get_by_text("Changed", exact=True)).to_be_hidden()
    page.get_by_text("Advanced", exact=True).click()
    expect(page.get_by_label("Ignore the order of the grades")).to_be_visible()
    page.get_by_label("Folds", exact=True).fill("9")
    page.get_by_label("Name", exact=True).fill("Grader")
    page.get_by_role("button", name="Start training").click()

    expect(page.locator("#setting-protocol")).to_contain_text("use 6 folds")
    expect(page.get_by_text("Changed", exact=True)).to_be_visible()
    page.get_by_label("Folds", exact=True).fill("2")
    page.get_by_role("button", name="Check the data").click()
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_role("heading", name="Grader")).to_be_visible()
    model = Experiment.objects.get()
    assert (model.plan.recipe, model.plan.backbone, model.plan.samples) == ("probe", "dinov2-small", "images")
    assert (model.domain["kinds"], model.grades) == (["histology"], ["none", "mild", "severe"])
