from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.models import Export
from annotations.services.exporting import exports as service
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from oralsite.steps import steps_for
from tests.annotations.services.exporting.exporting import everything_in
from tests.factories import add_image, add_member, add_region, run_jobs

EVERYTHING = {"tables": ["csv"], "outlines": ["qupath", "aperio", "coco", "masks"], "images": "on"}


@pytest.fixture
def start(project, as_user):
    for site in ("North", "South"):
        add_region(add_image(project, patient=f"{site}-patient", site=site, name=f"{site}.png"))

    def start_export(user, **choices):
        as_user(user).post(reverse("exports", args=[project.pk]), choices)
        run_jobs()
        return Export.objects.first()

    return start_export


def test_a_confined_curator_gets_their_site_alone(project, north, south, start, as_user):
    curator = add_member(project, "curator", Role.CURATOR, site=north)
    export = start(curator, **EVERYTHING, site=south.pk)
    zipped = ZipFile(BytesIO(as_user(curator).get(reverse("export-download", args=[export.pk])).getvalue()))
    content = everything_in(zipped) + " ".join(zipped.namelist()).encode()
    assert b"North-patient" in content
    assert b"South" not in content
    actions = project.audit_entries.filter(actor=curator).order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["export.started", "export.downloaded"]


def test_who_may_download_and_delete(project, lead, north, annotator, rater, outsider, start, as_user):
    curator = add_member(project, "curator", Role.CURATOR)
    confined = add_member(project, "confined", Role.CURATOR, site=north)
    assert start(curator, what="archive") is None
    allowed = {start(lead, **EVERYTHING): [lead, curator], start(lead, what="archive"): [lead]}
    for export, users in allowed.items():
        for user in (lead, curator, confined, annotator, rater, outsider):
            response = as_user(user).get(reverse("export-download", args=[export.pk]))
            assert response.status_code == (200 if user in users else 404)
            if user not in users:
                assert as_user(user).post(reverse("export-delete", args=[export.pk])).status_code == 404
    for user in (annotator, rater, outsider):
        assert as_user(user).get(reverse("exports", args=[project.pk])).status_code == 404


def test_an_empty_choice_is_explained(project, lead, as_user):
    response = as_user(lead).post(reverse("exports", args=[project.pk]), {"what": ""})
    assert "Choose at least one thing" in response.text


def test_deleting_and_erasing_remove_the_files(
    project, lead, start, as_user, django_capture_on_commit_callbacks
):
    first, second = start(lead, tables="csv"), start(lead, what="archive")
    with django_capture_on_commit_callbacks(execute=True):
        as_user(lead).post(reverse("export-delete", args=[first.pk]))
    assert [default_storage.exists(export.stored_as) for export in (first, second)] == [False, True]
    assert service.erase_exports in steps_for("erase")
    with django_capture_on_commit_callbacks(execute=True):
        service.erase_exports(project.patients.first())
    assert not default_storage.exists(second.stored_as)
    assert not Export.objects.exists()


def test_an_export_under_way_does_not_outlive_an_erasure(project, lead, start):
    export = service.start_export(project=project, parts=["csv"], site=None, actor=lead)
    with pytest.raises(Refusal, match="deleted"):
        service.run_export(export.job, lambda *_: service.erase_exports(project.patients.first()))
    assert not default_storage.exists(export.stored_as)
