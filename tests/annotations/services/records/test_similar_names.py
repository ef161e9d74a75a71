"""No door makes two names that differ only in letter case or spacing. Stored ones work, and are listed."""

import zipfile
from io import BytesIO

import pytest
from django.urls import reverse

from annotations.models import Case, Patient
from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_as_new_project
from annotations.services.exporting.exports import write_export
from annotations.services.records.editing import edit_many, edit_record
from annotations.services.records.merging_cases import merge_cases
from annotations.services.records.similar_names import similar_names
from oralsite.progress import no_progress
from oralsite.projects.models import Site
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.factories import add_image, add_member, add_region, with_token
from tests.raters.studies import add_model


@pytest.fixture
def images(project):
    """As the first release could store them: p3 beside P3, with the cases C1 and c1."""
    places = [("p3", "C1"), ("x", "C1"), ("x", "y")]
    made = [add_image(project, patient=patient, case=case, diagnosis="severe") for patient, case in places]
    Patient.objects.filter(pseudonym="x").update(pseudonym="P3")
    Case.objects.filter(code="y").update(code="c1")
    return list(project.images.filter(pk__in=[image.pk for image in made]))


def listed(project, user):
    return [(one.kind, *map(str, one.records)) for one in similar_names(project, user)]


@pytest.mark.parametrize("name", ["JOSÉ 3", " josé  3", "Jose\u0301 3", "José\u00a03\u200b"])
def test_no_door_adds_a_name_that_differs_only_in_its_spelling(project, lead, as_user, name):
    first = add_image(project, patient="José 3", case="José 3", site="José 3").case
    second = add_image(project, patient="José 3", case="C2", site="José 3").case
    site, patient = first.patient.site, first.patient
    neighbour = project.patients.create(site=site, pseudonym="P2")
    away = project.patients.create(site=project.sites.create(name="South"), pseudonym=name)
    api, page = with_token(lead), as_user(lead)
    answers = [
        api.post(reverse("api-patient-new", args=[site.pk]), {"pseudonym": name}, "json"),
        api.patch(reverse("api-patient", args=[neighbour.pk]), {"pseudonym": name}, "json"),
        api.patch(reverse("api-patient", args=[away.pk]), {"site": site.pk}, "json"),
        api.post(reverse("api-case-new", args=[patient.pk]), {"code": name}, "json"),
        api.patch(reverse("api-case", args=[second.pk]), {"code": name}, "json"),
        api.post(reverse("api-sites", args=[project.pk]), {"name": name}, "json"),
        api.put(reverse("api-site", args=[away.site_id]), {"name": name}, "json"),
        page.post(reverse("patient-new", args=[project.pk]), {"pseudonym": name, "site_id": site.pk}),
        page.post(reverse("case-new", args=[patient.pk]), {"code": name}),
        page.post(reverse("sites", args=[project.pk]), {"name": name}),
    ]
    assert ["already" in answer.text for answer in answers] == [True] * len(answers)
    with pytest.raises(Refusal, match="already"):
        edit_many(
            rows=Patient.objects.filter(pk=away.pk), expected=1, changes={"site_id": site.pk}, actor=lead
        )
    assert listed(project, lead) == []


def test_stored_pairs_are_listed_for_those_who_curate_them(project, lead, south, images, as_user):
    Site.objects.bulk_create(Site(project=project, name=name) for name in ("Évora", "évora "))
    assert listed(project, lead) == [
        ("site", "Évora", "évora "),
        ("patient", "p3", "P3"),
        ("case", "C1", "c1"),
    ]
    for name in ("images", "cases", "patients", "sites"):
        assert "3 names are stored" in as_user(lead).get(reverse(name, args=[project.pk])).text
    page = as_user(lead).get(reverse("similar-names", args=[project.pk])).text
    assert all(f"Merge into {name}" in page for name in ("Évora", "P3", "c1"))
    assert listed(project, add_member(project, "south", Role.CURATOR, site=south)) == []


def test_a_stored_pair_can_be_edited_exported_and_archived(project, lead, images, as_user, tmp_path):
    client = as_user(lead)
    for record, route, change in (
        (images[1].case.patient, "patient-edit", {"age": 61}),
        (images[2].case, "case-edit", {"colour": "white"}),
    ):
        form = client.get(url := reverse(route, args=[record.pk])).context["form"]
        shown = {field.name: field.value() for field in form if field.value() is not None}
        assert client.post(url, shown | change).status_code == 302
    edit_many(rows=project.patients.all(), expected=2, changes={"sex": "male"}, actor=lead)

    write_export(
        project=project, parts=["csv", "images"], site=None, target=(out := BytesIO()), progress=no_progress
    )
    pictures = [name.casefold() for name in zipfile.ZipFile(out).namelist() if name.endswith(".png")]
    assert len(set(pictures)) == 3
    with (tmp_path / "all.zip").open("wb") as target:
        write_export(project=project, parts=["archive"], site=None, target=target, progress=no_progress)
    with open_archive(tmp_path / "all.zip") as archive:
        copy = import_as_new_project(archive=archive, name="Copy", lead=lead, progress=no_progress)
    assert listed(copy, lead) == listed(project, lead) != []
    assert copy.cases.get(colour="white").patient.age == 61


def test_renaming_or_merging_resolves_a_pair(project, lead, images, as_user):
    kept, other = images[1].case, images[2].case
    Case.objects.filter(pk=kept.pk).update(colour="red")
    Case.objects.filter(pk=other.pk).update(colour="white", size_mm=4, extra={"ki67": "12"})
    region, url = add_region(images[2]), reverse("similar-names", args=[project.pk])
    as_user(lead).post(url, {"kind": "case", "kept": kept.pk, "other": other.pk})
    kept.refresh_from_db()
    assert (kept.colour, kept.size_mm, kept.extra) == (
        "red",
        4,
        {"ki67": "12", "colour before merging": "white"},
    )
    assert list(kept.images.filter(regions=region)) == [images[2]]

    edit_record(record=kept.patient, seen={"pseudonym": "P3"}, wanted={"pseudonym": "P3b"}, actor=lead)
    assert listed(project, lead) == []
    form = {"kind": "patient", "kept": kept.patient_id, "other": images[0].case.patient_id}
    assert "already been resolved" in as_user(lead).post(url, form, follow=True).text
    assert project.patients.count() == 2


def test_cases_that_differ_in_what_counts_or_are_frozen_are_not_merged(project, images):
    kept, other = images[1].case, images[2].case
    for change, reason in (
        ({"reference": "healthy"}, "different reference"),
        ({"exclusion_reason": "Blur"}, "excluded"),
    ):
        Case.objects.filter(pk=other.pk).update(**{"reference": "severe", **change})
        with pytest.raises(Refusal, match=reason):
            merge_cases(kept=kept, other=other, actor=None)
    Case.objects.update(exclusion_reason="")
    add_model(project, {other: 0.9})
    with pytest.raises(Refusal, match="rests on case c1"):
        merge_cases(kept=kept, other=other, actor=None)
    merge_cases(kept=other, other=kept, actor=None)
    assert other.images.count() == 2
