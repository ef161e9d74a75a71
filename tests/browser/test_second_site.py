"""A model is trained, a second site joins, and it and an outside model meet the raters on five grades."""

import re

import pytest
from django.urls import reverse
from PIL import Image as Pillow
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from annotations.imaging.synthetic.epithelium import draw_epithelium
from classifier.models import Experiment
from classifier.services.predictors.origins import provider_of
from oralsite.projects.scales import TEMPLATES
from oralsite.projects.services.projects import create_project
from raters.models import Assignment
from tests.browser.controls import follow, press
from tests.browser.reading import answer, save_step, start_reading
from tests.factories import add_member, run_jobs

GRADES = TEMPLATES["who"].grades


@pytest.fixture
def project(transactional_db, lead):
    return create_project(name="Graded", scale=TEMPLATES["who"], lead=lead)


def upload(page, project, folder, site, patients, stain):
    folder.mkdir()
    rows = ["file,case,patient,site,diagnosis"]
    for number in patients:
        pixels = draw_epithelium(number, number % 5 / 4, stain, width=300, height=300).pixels
        Pillow.fromarray(pixels).save(folder / f"{number}.jpg")
        rows.append(f"{number}.jpg,C{number},P{number},{site},{GRADES[number % 5]}")
    (folder / "cases.csv").write_text("\n".join(rows))
    page.goto(reverse("project", args=[project.pk]))
    follow(page, "Images")
    page.get_by_role("link", name="Upload").first.click()
    page.wait_for_load_state()
    page.get_by_label("Choose a folder").set_input_files(folder)
    press(page, "Upload")
    after_jobs(page, page.get_by_role("button", name="Import", exact=True)).click()
    after_jobs(page, page.get_by_role("link", name="See the images"))


def after_jobs(page, wanted):
    for _ in range(100):
        run_jobs()
        if wanted.is_visible():
            return wanted
        page.wait_for_timeout(200)
    raise AssertionError(page.locator("main").inner_text())


def off_by(steps, case):
    """A grade's place: the reference's, moved on every third case."""
    moved = GRADES.index(case.reference) + steps * (int(case.code[1:]) % 3 == 0)
    return min(max(moved, 0), 4)


def read_all(page, rater, steps):
    page.goto("/")
    start_reading(page)
    due = Assignment.objects.filter(rater__user=rater).order_by("position")
    for number, one in enumerate(due, start=1):
        expect(page.get_by_text(f"{number} of {len(due)}")).to_be_visible()
        answer(page, str(off_by(steps, one.study_case.case) + 1))
    expect(page.get_by_text("Finished")).to_be_visible()


def test_a_validated_and_an_imported_model_meet_the_raters_on_five_grades(project, lead, page_as, tmp_path):
    page = page_as(lead)
    upload(page, project, tmp_path / "north", "North", range(15), stain=0)
    follow(page, "Models")
    follow(page, "Train a model")
    page.get_by_role("radio", name="The grade").check()
    page.get_by_label("Name", exact=True).fill("Ours")
    press(page, "Start training")
    after_jobs(page, page.get_by_text("In patients that it never saw"))
    ours = page.url

    south = project.sites.create(name="South")
    curator = page_as(add_member(project, "curator-a", "curator", site=south))
    upload(curator, project, tmp_path / "south", "South", range(15, 25), stain=0.6)
    page.goto(ours)
    follow(page, "Validate")
    expect(page.get_by_label("South (cases that it can be tested on: 10 of 10)")).to_be_checked()
    press(page, "Start the validation")
    after_jobs(page, page.get_by_text(re.compile(r"found \d of 8 positive cases")))

    cases = list(project.cases.order_by("pk"))
    new = [case for case in cases if case.patient.site == south]
    sheet = tmp_path / "published.csv"
    sheet.write_text("case,predicted grade\n" + "".join(f"{c.code},{GRADES[off_by(2, c)]}\n" for c in new))
    follow(page, "Models")
    follow(page, "Import predictions")
    page.get_by_label("Sheet", exact=True).set_input_files(sheet)
    page.get_by_label("Name of the model").fill("Published")
    page.get_by_label("No, from none of them").check()
    expect(page.get_by_text("Predictions to import: 10.")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("Rows imported: 10.")).to_be_visible()

    raters = {add_member(project, name, "rater"): steps for name, steps in (("rater-a", 1), ("rater-b", -1))}
    follow(page, "Studies")
    follow(page, "New study")
    page.get_by_label("Name", exact=True).fill("Two sites")
    for _ in range(3):
        save_step(page)
    for rater in raters:
        page.get_by_label(rater.name).check()
    save_step(page)
    page.get_by_label("The model against the raters").check()
    page.get_by_label("Model", exact=True).select_option(label="Ours")
    page.get_by_label("Measure").select_option(label="Weighted kappa")
    save_step(page)
    press(page, "Open study")
    page.get_by_role("button", name="Close study").wait_for()
    for rater, steps in raters.items():
        read_all(page_as(rater), rater, steps)
    page.reload()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Close study")
    expect(page.get_by_text("Weighted kappa: “Ours” scored")).to_be_visible()

    model = Experiment.objects.get()
    calls = [one.calls("case", 0.5)["model"] for one in provider_of(model).cohorts()]
    given = {
        "Ours": {call.case: GRADES.index(call.grade) for call in calls[0] + calls[1]},
        "Published": {case: off_by(2, case) for case in new},
    } | {rater.name: {case: off_by(steps, case) for case in cases} for rater, steps in raters.items()}
    follow(page, "Accuracy")
    for name, grades in given.items():
        truth = [GRADES.index(case.reference) for case in grades]
        kappa = cohen_kappa_score(truth, list(grades.values()), labels=range(5), weights="quadratic")
        row = page.locator("#weighted-kappa").get_by_role("row", name=name)
        value, *_interval, count = row.get_by_role("cell").nth(1).inner_text().split()
        assert (value, count) == (f"{kappa:.2f}", str(len(grades)))

    report = page.request.get(reverse("results-report", args=[project.studies.get().pk, "html"])).text()
    report = " ".join(report.split())
    for sentence in (
        "Predictions from the folds (n = 15) came from the fit that held that patient out.",
        "the frozen model was run without further training (n = 10), at these sites: South (10).",
        "“Published” was not trained or run here. Its predictions were imported from a sheet",
        "The sheet gave grades, without scores.",
        "Only for “Ours” does oralsite itself know that no fit had seen the patient",
    ):
        assert sentence in report
    assert "No primary comparison" not in report
