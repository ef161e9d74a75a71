import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from classifier.models import ImportedModel
from tests.classifier.sheets import import_sheet, sheet_of
from tests.raters.studies import H, S, add_cases, add_model


@pytest.fixture
def cases(project):
    return add_cases(project, S, S, H, H)


@pytest.fixture
def send(project, lead, as_user):
    def post(text, query="", **answers):
        sheet = SimpleUploadedFile("scores.csv", text.encode())
        url = reverse("predictions-import", args=[project.pk]) + query
        return as_user(lead).post(url, {"sheet": sheet} | answers, follow=True).text

    return post


def test_the_preview_lists_the_rows_and_writes_nothing(project, cases, send):
    page = send(sheet_of(cases, 0.9, 0.8, "") + "\n<b>,0.5", "?preview", name="Vendor", learnt_from="none")
    assert "Predictions to import: 2. Unit: case. Patients: 2." in page
    assert "Left out: No prediction (1)" in page
    assert "<bdi>&lt;b&gt;</bdi>" in page
    assert not project.predictors.exists()
    assert "2 rows are in doubt" in send(sheet_of(cases[:1] * 3, 0.1, 0.2, 0.3), "?preview")
    assert "The submitted file is empty" in send("", "?preview")


def test_the_lead_must_declare_and_choose_a_free_name(project, cases, send):
    add_model(project, {}, name="Vendor")
    page = send(sheet_of(cases, 0.9), name="vendor", threshold="high")
    for message in ("already has a model called", "This field is required", "must be a number"):
        assert message in page
    assert not ImportedModel.objects.exists()


def test_columns_and_words_are_taken_as_the_lead_says(cases, send, lead):
    sheet = sheet_of(cases, "b", "b", "a", "?x", header="verdict")
    [field] = set(re.findall(r'name="columns-(\w+)"', send(sheet, "?preview")))
    answers = {"name": "Vendor", "learnt_from": "none", f"columns-{field}": "grade=verdict"}
    assert "Say which grade each of these values" in send(sheet, **answers)
    page = send(sheet, **answers, **{f"meanings-{field}": ["0=a", "1=b", "=?x"]})
    assert "Rows imported: 3. Left out: 1." in page
    assert "<strong>2 of 2</strong>" in page
    assert ImportedModel.objects.get().created_by == lead


@pytest.mark.parametrize(
    ("cells", "threshold"), [((0.9, 0.3, 0.4, 0.1), None), ((9, -1, 2, -3), 0), ((1, 0, 1, 0), None)]
)
def test_it_has_every_page_of_a_model(project, cases, lead, as_user, cells, threshold):
    model = import_sheet(
        project, sheet_of(cases, *cells), source="Lee <i>2024", choices={"threshold": threshold}
    ).model
    other = import_sheet(project, sheet_of(cases, 0.9, 0.8, 0.2, 0.1), name="Other").model
    browser, page = as_user(lead), reverse("experiment", args=[model.pk])
    verdict = browser.get(page).text
    assert "The model found <strong>1 of 2</strong>" in verdict
    assert "It is not known whether the model learnt" in verdict
    assert "Missed (1)" in browser.get(page + "?view=errors").text
    assert "Patients of the sheet" in browser.get(page + "?view=cohorts").text
    assert "Lee &lt;i&gt;2024" in browser.get(page + "?view=details").text
    assert "Imported predictions" in browser.get(reverse("experiments", args=[project.pk])).text
    compared = browser.get(reverse("experiments-compare", args=[project.pk]), {"id": [model.pk, other.pk]})
    assert "Both called the same 4 cases." in compared.text

    own_sheet = browser.get(reverse("experiment-scores", args=[model.pk])).getvalue().decode()
    again = import_sheet(project, own_sheet).model
    assert [row.score for row in again.rows.all()] == list(cells)
    assert again.threshold == model.threshold
