from io import BytesIO

import numpy as np
import pytest
from django.urls import reverse
from openpyxl import load_workbook
from PIL import Image as Pillow

from classifier.models import Fit
from classifier.services.evaluation.heat_in_lesions import heat_in_lesions
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.classifier.cohort import SIDE, add_cohort, tissue, train
from tests.factories import add_image, add_region, run_jobs

pytestmark = pytest.mark.usefixtures("small_resnet")


@pytest.fixture
def browser(lead, as_user):
    return as_user(lead)


def add_two_sites(project):
    for number in range(8):
        site, severe = ("North", "South")[number // 4], number % 2
        add_image(
            project,
            patient=f"P{number}",
            site=site,
            diagnosis=project.scale[severe],
            pixels=tissue(severe, number),
        )


def test_the_papers_tables_follow_each_experiments_protocol(project, browser):
    add_two_sites(project)
    for protocol in ("kfold:2", "leave-one-out", "site"):
        train(project, protocol=protocol)
    url = reverse("experiments-tables", args=[project.pk])
    three, four, five, six = browser.get(url).context["tables"]
    assert [len(table.groups) for table in (three, four, five, six)] == [1, 1, 3, 1]
    majority = [cell.text for cell in four.groups[0][1][-1]]
    assert majority == ["North, South", "Test, majority per case", "8", *["100.0"] * 3, "0.0"]
    assert [(row[0].text, row[1].text) for row in six.groups[0][1]] == [
        ("South", "North"),
        ("North", "South"),
    ]
    book = load_workbook(BytesIO(browser.get(url, {"xlsx": 1}).getvalue()))
    assert book.sheetnames == ["Table 3", "Table 4", "Table 5", "Table 6"]
    assert list(book["Table 4"].values)[-1][3:] == (8, 1, 1, 1, 0)
    across = dict(zip(*list(book["Table 6"].values)[:2], strict=True))
    assert (across["Test majority n"], 0 < across["Test majority low"] < across["Test majority"]) == (4, True)


def test_three_grades_are_told_apart(lead, browser):
    project = create_project(
        name="Graded", scale=Scale(("none", "mild", "severe"), ("mild", "severe")), lead=lead
    )
    for number in range(6):
        pixels = tissue(number % 3 > 0, number)
        if number % 3 == 1:
            pixels[:, SIDE // 2 :] = 140
        add_image(project, patient=f"P{number}", diagnosis=project.scale[number % 3], pixels=pixels)
    model = train(project, grades=True)
    page = browser.get(reverse("experiment", args=[model.pk]))
    assert [row.called for row in page.context["by_grade"].rows] == [[2, 0, 0], [0, 2, 0], [0, 0, 2]]
    assert "Weighted kappa" in page.text
    page = browser.get(reverse("experiment-sample", args=[model.pk, model.dataset.samples.first().pk]))
    assert [title for title, _ in page.context["heat_classes"]] == ["mild / severe", "none", "mild", "severe"]


def test_calibration_and_its_patients_stay_clear_of_the_tested(project):
    """Pitfall 26, for the inner split."""
    add_cohort(project, 12, cases_each=2)
    model = train(project, calibrated=True, training_share=60, tuning_share=40)
    for fit in Fit.objects.filter(experiment=model, learner="model", fold__gt=0):
        tested = set(fit.predictions.values_list("sample__case__patient", flat=True))
        tuned, trained = (
            set(one.values_list("pk", flat=True)) for one in (fit.tuning_patients, fit.training_patients)
        )
        assert (len(tested), len(tested | tuned | trained), len(tuned) + len(trained)) == (6, 12, 6)
        assert tuned
        assert fit.calibration["slopes"] != [1, 1]


def test_heat_falls_in_the_planted_lesion_and_two_models_stand_side_by_side(project, browser):
    for number in range(8):
        severe = number % 2
        pixels = np.hstack([tissue(severe, number), tissue(0, number + 10), tissue(0, number + 20)])
        image = add_image(project, patient=f"P{number}", diagnosis=project.scale[severe], pixels=pixels)
        if severe:
            add_region(image, (0, 0, SIDE, SIDE))
    model, other = train(project), train(project, recipe="texture")
    heat = heat_in_lesions(model)
    assert (heat.chance.value, heat.chance.n) == (pytest.approx(1 / 3, abs=0.01), 4)
    assert heat.inside.value > 0.6
    assert (
        "falls inside the outlined lesions" in browser.get(reverse("experiment-focus", args=[model.pk])).text
    )

    sample = model.dataset.samples.first()
    page = browser.get(reverse("experiment-sample", args=[model.pk, sample.pk]), {"beside": other.pk})
    assert [one["heatUrls"][0] for one in page.context["config"]["heats"]] == [
        reverse("api-heat", args=[one.pk, sample.image_id]) for one in (model, other)
    ]


def test_the_data_page_shows_augmented_copies_and_small_regions(project, browser):
    add_cohort(project)
    for image in project.images.all():
        add_region(image, (0, 0, 32, 32))
    add_region(image, (0, 0, 8, 8))
    form = {"preset": "photograph-vgg16", "size": 16, "protocol": "kfold", "folds": 2, "step": "data"}
    page = browser.post(reverse("experiment-new", args=[project.pk]), form)
    assert "1 region is too small" in page.text
    run_jobs()
    job = page.context["preview"]
    picture = reverse("augmentation-picture", args=[job.pk])
    assert picture in browser.get(reverse("augmentation-preview", args=[job.pk])).text
    sheet = np.asarray(Pillow.open(BytesIO(browser.get(picture).getvalue())))
    assert len({column.tobytes() for column in np.hsplit(sheet, 8)}) == 8
