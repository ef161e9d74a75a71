import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.models import Case, Image
from tests.factories import add_image
from tests.raters.studies import add_cases, add_model, add_study


@pytest.fixture
def client(lead, as_user):
    return as_user(lead)


def shown(response):
    """What the browser would send back from the page's form."""
    return {field.name: "" if field.value() is None else field.value() for field in response.context["form"]}


def test_a_patient_and_a_case_are_added_with_every_field(project, north, lead, client):
    new = reverse("patient-new", args=[project.pk])
    typed = {"pseudonym": " 007 ", "site_id": north.pk, "age": 61, "sex": "male", "tobacco": "former"}
    assert "age" in client.post(new, typed | {"age": 121}).context["form"].errors
    client.post(new, typed)
    assert "already has a patient" in client.post(new, typed).text
    patient = project.patients.get()
    assert (patient.pseudonym, patient.age, patient.tobacco) == ("007", 61, "former")

    url = reverse("case-new", args=[patient.pk])
    typed = {"code": "A", "size_mm": "12,5", "reference": "severe", "reference_source": "Biopsy"}
    page = client.post(url, typed | {"extra_name": "Ki-67 %", "extra_value": "<b>30"}, follow=True)
    case = project.cases.get()
    assert (case.size_mm, case.extra, case.reference_version) == (12.5, {"Ki-67 %": "<b>30"}, 1)
    assert case.reference_revisions.get().author == lead
    assert "&lt;b&gt;30" in page.text
    assert "already has a case" in client.post(url, typed).text


def test_two_editors_keep_each_other_s_changes_and_are_told_of_a_clash(project, client):
    case = add_image(project, diagnosis="healthy").case
    Case.objects.update(extra={"Lab no. (é)": "1", "Old": "x"})
    url = reverse("case-edit", args=[case.pk])
    opened = shown(client.get(url))
    client.post(url, opened | {"colour": "white", "extra.Old": "", "extra_name": "New", "extra_value": "y"})
    client.post(url, opened | {"reference": "severe"})

    clash = client.post(url, opened | {"colour": "red", "appearance": "flat"})
    assert "They saved “white”" in clash.text
    assert Case.objects.values_list("colour", "appearance").get() == ("white", "")
    client.post(url, shown(clash))
    case.refresh_from_db()
    assert (case.colour, case.appearance, case.reference) == ("red", "flat", "severe")
    assert case.extra == {"Lab no. (é)": "1", "New": "y"}
    history = client.get(reverse("case", args=[case.pk])).context["history"]
    assert [revision.reference for revision in history] == ["severe", "healthy"]


def test_bulk_edits_reach_the_ticked_rows_or_all_that_match(project, client):
    a, _, c = add_cases(project, "healthy", "healthy", "severe")
    url = reverse("cases-edit", args=[project.pk])
    client.post(f"{url}?id={a.pk}&id={c.pk}", {"reference": "severe", "colour": "red", "expected": 2})
    state = project.cases.order_by("pk").values_list("reference", "reference_version", "colour")
    assert list(state.all()) == [("severe", 2, "red"), ("healthy", 1, ""), ("severe", 1, "red")]

    matching, change = f"{url}?all=yes&reference=severe", {"clear": ["reference"], "colour": "white"}
    assert "selection has changed" in client.post(matching, change | {"expected": 1}).text
    assert "at least one field" in client.post(matching, {"expected": 2}).text
    client.post(f"{url}?all=yes&reference=typo", change | {"expected": 3})
    client.post(matching, change | {"expected": 2})
    assert list(state.all()) == [("", 3, "white"), ("healthy", 1, ""), ("", 2, "white")]
    assert a.reference_revisions.count() == 3


def test_patients_move_to_a_site_together_or_not_at_all(project, north, south, client):
    for patient, site in [("A", "North"), ("B", "North"), ("B", "South")]:
        add_image(project, patient=patient, site=site)
    url = f"{reverse('patients-edit', args=[project.pk])}?all=yes&site={north.pk}"
    assert "already has a patient" in client.post(url, {"site_id": south.pk, "expected": 2}).text
    assert south.patients.count() == 1
    client.post(f"{url}&q=A", {"site_id": south.pk, "age": 0, "expected": 1})
    assert south.patients.get(pseudonym="A").age == 0


def test_an_image_is_edited_moved_and_removed(project, north, client):
    image, other = add_image(project), add_image(project, patient="P2", case="B")
    url = reverse("image-edit", args=[image.pk])
    opened = shown(client.get(url))
    assert client.post(url, opened | {"microns_per_pixel": "0"}).context["form"].errors
    client.post(url, opened | {"kind": "photograph", "microns_per_pixel": "0,25"})
    url = reverse("image-move", args=[image.pk])
    move = shown(client.get(url)) | {"pseudonym": "P2"}
    assert "Their cases: B." in client.post(url, move | {"code": "C"}).text
    client.post(url, move | {"code": "B"})
    image.refresh_from_db()
    assert (image.kind, image.microns_per_pixel, image.case) == ("photograph", 0.25, other.case)
    client.post(reverse("image-remove", args=[image.pk]))
    assert list(Image.objects.all()) == [other]
    assert not default_storage.exists(image.pyramid)


@pytest.mark.parametrize("by", ["model", "study"])
def test_a_frozen_image_stays(project, rater, client, by):
    [case] = add_cases(project, "severe")
    add_model(project, {case: 0.9}) if by == "model" else add_study(project, rater)
    image = case.images.get()
    assert "rests on this image" in client.post(reverse("image-remove", args=[image.pk]), follow=True).text
    assert default_storage.exists(case.images.get().pyramid)


def test_sites_are_added_and_renamed(project, north, client):
    client.post(reverse("sites", args=[project.pk]), {"name": "São  Paulo"})
    rename = reverse("site-edit", args=[north.pk])
    assert "already a site" in client.post(rename, {"name": "SÃO PAULO"}).text
    client.post(rename, {"name": "NORTH"})
    assert [site.name for site in project.sites.all()] == ["NORTH", "São Paulo"]
