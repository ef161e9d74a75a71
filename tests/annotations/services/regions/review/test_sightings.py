import pytest
from django.urls import reverse

from annotations.models import Sighting
from annotations.services.exporting.exports import start_export
from annotations.services.records.editing import edit_many
from annotations.services.records.references import set_reference
from tests.factories import add_image, run_jobs


@pytest.fixture
def case(project):
    add_image(project, patient="Undiagnosed")
    return add_image(project, diagnosis="severe").case


def seen():
    return {(sighting.user, sighting.case) for sighting in Sighting.objects.all()}


def test_each_page_that_shows_a_reference_records_it(project, case, lead, as_user):
    export = start_export(project=project, parts=["tables"], site=None, actor=lead)
    run_jobs()
    client = as_user(lead)
    for name in ("project", "review", "patients", "api-images"):
        assert client.get(reverse(name, args=[project.pk])).status_code == 200
    assert seen() == set()
    for url in (
        *(reverse(name, args=[project.pk]) for name in ("images", "cases", "api-cases")),
        *(reverse(name, args=[case.pk]) for name in ("case", "case-edit")),
        reverse("api-images", args=[project.pk], query={"reference": "severe"}),
        reverse("patient", args=[case.patient_id]),
        reverse("image", args=[case.images.get().pk]),
        reverse("export-download", args=[export.pk]),
    ):
        Sighting.objects.all().delete()
        client.get(url).getvalue()
        assert seen() == {(lead, case)}, url


def test_entering_a_reference_is_seeing_it(project, case, lead, annotator):
    set_reference(case=case, reference="severe", source="", actor=annotator)
    edit_many(rows=project.cases.all(), expected=2, changes={"reference": "healthy"}, actor=lead)
    assert seen() == {(annotator, case), *((lead, one) for one in project.cases.all())}


def test_the_case_page_names_who_saw_it(case, lead, annotator, as_user):
    url = reverse("case", args=[case.pk])
    assert "<li>Annotator <" not in as_user(lead).get(url).text
    as_user(annotator).get(url)
    assert "<li>Annotator <" in as_user(lead).get(url).text
