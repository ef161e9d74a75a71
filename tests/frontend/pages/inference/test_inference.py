import csv
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image as Pillow

from classifier.models import Finding
from classifier.services.predictors.operating_points import adopt_point
from oralsite.projects.roles import Role
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.classifier.cohort import add_cohort, tissue, train
from tests.classifier.services.familiarity.strangers import add_stranger
from tests.classifier.services.inference.running import findings
from tests.factories import add_image, add_member, add_region, run_jobs

pytestmark = pytest.mark.usefixtures("small_resnet")


@pytest.fixture
def model(project):
    add_cohort(project)
    return train(project)


@pytest.fixture
def browser(lead, as_user):
    return as_user(lead)


def test_new_images_get_a_call_a_heat_map_and_a_sheet(project, model, browser):
    add_image(project, patient="N1", name="=new.png", pixels=np.hstack([tissue(1, 20), tissue(1, 21)]))
    add_image(project, patient="N2", pixels=tissue(0, 22)[:20])
    page = browser.post(reverse("model-use", args=[model.pk]), {"scope": "new"}).url
    run_jobs()
    shown = browser.get(page).text
    assert "1 of 1</strong> positive" in shown
    assert "1 more gave no sample" in shown
    assert "not checked for being unfamiliar" in shown
    found = Finding.objects.get(samples=2)
    listed = browser.get(f"/api/runs/{found.run_id}/findings/").json()["results"][0]
    assert (listed["familiar"], "at least five patients" in listed["warnings"][0]) == (None, True)
    assert "For research, not diagnosis" in browser.get(reverse("finding", args=[found.pk])).text

    heat = reverse("api-finding-heat", args=[found.pk])
    positive, negative = (Pillow.open(BytesIO(browser.get(heat, {"class": n}).content)) for n in (0, 1))
    (red, _, blue, _), (other_red, _, other_blue, _) = (np.mean(one, (0, 1)) for one in (positive, negative))
    assert (red > blue, other_red > other_blue) == (True, False)
    sheet = browser.get(reverse("run-sheet", args=[found.run_id])).getvalue().decode("utf-8-sig")
    assert next((row["file"], row["call"]) for row in csv.DictReader(sheet.splitlines())) == (
        "'=new.png",
        "severe",
    )


@pytest.mark.parametrize("options", [{}, {"recipe": "finetune", "epochs": 1}, {"recipe": "texture"}])
def test_a_downloaded_model_predicts_the_same_elsewhere(project, lead, browser, options):
    add_cohort(project, 8)
    model = train(project, calibrated=True, **options)
    content = browser.get(reverse("api-model-file", args=[model.pk])).getvalue()
    assert "| Balanced accuracy |" in ZipFile(BytesIO(content)).read("README.md").decode()

    elsewhere = create_project(name="Far", scale=Scale(("a", "b"), ("b",)), lead=lead)
    upload = {"file": SimpleUploadedFile("model.zip", content)}
    page = browser.post(reverse("model-load", args=[elsewhere.pk]), upload, follow=True).text
    assert "loaded from a file" in page
    assert "Not tested here" in browser.get(reverse("experiments", args=[elsewhere.pk])).text
    for one in (project, elsewhere):
        add_image(one, patient="N1", pixels=np.roll(tissue(1, 50), 1, axis=0))
    [ours], [theirs] = findings(model), findings(elsewhere.predictors.get())
    assert (theirs.score, theirs.call, bytes(theirs.evidence)) == (
        ours.score,
        ours.call,
        bytes(ours.evidence),
    )


def test_another_file_is_refused_beside_the_field(project, browser):
    upload = {"file": SimpleUploadedFile("model.zip", b"not a zip")}
    assert "not a whole model file" in browser.post(reverse("model-load", args=[project.pk]), upload).text


def test_a_model_of_a_later_version_asks_for_an_update(project, browser):
    with ZipFile(content := BytesIO(), "w") as archive:
        for name in ("model.safetensors", "model.json", "README.md"):
            archive.writestr(name, '{"version": 99}')
    upload = {"file": SimpleUploadedFile("model.zip", content.getvalue())}
    assert "a later version" in browser.post(reverse("model-load", args=[project.pk]), upload).text


def test_the_pages_the_route_and_the_sheet_say_why_a_call_is_withheld(project, lead, north, browser, as_user):
    add_cohort(project, 6)
    model = train(project, recipe="texture")
    adopt_point(predictor=model, name="Screening", miss_cost=3, actor=lead)
    add_image(project, patient="N1", pixels=tissue(1, 9))
    add_stranger(project)
    known, strange = findings(model)
    run, why = strange.run_id, "unlike the images that the model learnt from"
    shown = browser.get(reverse("run", args=[run])).text
    for text in ("1 of 1</strong> positive", f"1 of 2</strong> is {why}", "0.25", "“Screening”"):
        assert text in shown
    assert browser.get(reverse("run", args=[run]), {"show": "unfamiliar"}).context["page"][:] == [strange]

    address = reverse("finding", args=[strange.pk])
    shown = browser.get(address).text
    assert why in shown
    assert [reverse("case", args=[one.case_id]) in shown for one in strange.nearest.all()] == [True] * 4
    assert as_user(add_member(project, "local", Role.CURATOR, site=north)).get(address).status_code == 404

    rows = {one["id"]: one for one in browser.get(f"/api/runs/{run}/findings/").json()["results"]}
    told = [[rows[one.pk][key] for key in ("familiar", "call", "positive")] for one in (known, strange)]
    assert told == [[True, "severe", True], [False, None, None]]
    assert (rows[strange.pk]["score"], len(rows[strange.pk]["nearest"])) == (strange.score, 4)

    sheet = browser.get(reverse("run-sheet", args=[run])).getvalue().decode("utf-8-sig")
    [row] = (one for one in csv.DictReader(sheet.splitlines()) if one["familiar"] == "0")
    assert (row["call"], row["positive"], row["threshold"], why in row["warnings"]) == ("", "", "0.25", True)


def test_the_heat_map_of_a_region_spans_the_box_that_it_is_laid_over(project, browser):
    add_cohort(project)
    model = train(project, recipe="texture")
    pixels = np.tile(tissue(0, 7), (4, 6, 1))
    pixels[64:96, 128:160] = tissue(1)
    add_region(add_image(project, patient="N1", pixels=pixels), (96, 64, 160, 96))
    [found] = findings(model, "regions")
    laid_over = browser.get(reverse("finding", args=[found.pk])).context["config"]["heatBox"]
    assert laid_over == {"x": 96, "y": 64, "width": 64, "height": 32}
    heat = np.asarray(Pillow.open(BytesIO(browser.get(reverse("api-finding-heat", args=[found.pk])).content)))
    assert (heat.shape, heat[..., 3].min()) == ((32, 64, 4), 255)
    warmth = heat[..., 0].astype(int) - heat[..., 2]
    assert warmth[:, :32].mean() < 0 < warmth[:, 32:].mean()
