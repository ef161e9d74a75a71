"""Renaming a project, and deleting it."""

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from annotations.services.importing.uploads import receive_chunk
from oralsite import deleting
from oralsite.files.verifying import find_faults
from oralsite.jobs import services as jobs
from oralsite.progress import no_progress
from oralsite.projects import audit
from oralsite.projects.models import AuditEntry, Project, User
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import DELETED, create_project
from oralsite.refusal import Refusal
from oralsite.steps import steps_for
from tests.classifier.cohort import tissue
from tests.factories import PASSWORD, add_image, run_jobs
from tests.frontend.pages.records.test_erasure import holders
from tests.routes.world import build_world


def delete(project, lead):
    deleting.delete_project(project=project, typed=project.name, actor=lead)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_nothing_is_left_but_the_audit_trail(project, lead, rater, other, outsider, as_user, settings):
    world = build_world(project, lead, rater, other, text="Zq-")
    receive_chunk(upload=world.upload, offset=0, chunk=b"Zq- P1")
    elsewhere = outsider.memberships.get().project
    twin = add_image(elsewhere, pixels=tissue(0, 0))
    assert twin.sha256 == world.image.sha256
    client, url = as_user(lead), reverse("project-delete", args=[project.pk])
    assert "exactly as it is shown" in client.post(url, {"typed": "tongue"}).text
    assert "was deleted" in client.post(url, {"typed": "Tongue"}, follow=True).text

    assert holders(["Zq- P", "Zq- C", "P017", "Zq- answer"], [settings.DATA_DIR]) == set()
    ours = [
        f"files/projects/{project.pk}",
        "files/uploads/*",
        f"cache/*/{project.pk}",
        f"cache/*/{project.pk}-*",
    ]
    assert [path for pattern in ours for path in settings.DATA_DIR.glob(pattern)] == []
    for app in ("classifier", "raters", "jobs"):
        assert not any(model.objects.exists() for model in apps.get_app_config(app).get_models())
    assert list(find_faults(no_progress)) == []
    assert as_user(outsider).get(reverse("api-thumbnail", args=[twin.pk])).status_code == 200

    administrator = as_user(User.objects.create_superuser("administrator", password=PASSWORD))
    [deletion] = administrator.get(reverse("system")).context["deletions"]
    assert (deletion.actor, deletion.detail) == (lead, {"name": "Tongue"})
    trail = administrator.get(reverse("system"), {"trail": deletion.pk}).getvalue().decode()
    assert all(action in trail for action in ("project.created", "images.imported", DELETED))


def test_an_archive_is_offered_and_awaited(project, lead, as_user):
    add_image(project)
    client, url = as_user(lead), reverse("project-delete", args=[project.pk])
    client.post(url, {"what": "archive", "originals": "on"})
    assert "still being made" in client.post(url, {"typed": "Tongue"}).text
    run_jobs()
    assert reverse("export-download", args=[project.exports.get().pk]) in client.get(url).text


def test_a_running_job_is_stopped_first(project, lead, monkeypatch):
    monkeypatch.setattr(deleting, "SECONDS_TO_STOP", 0)
    running = jobs.claim(jobs.enqueue("rehearsal", project=project, actor=lead).pk)
    with pytest.raises(Refusal, match="still stopping"):
        delete(project, lead)
    assert not jobs.beat(running)
    jobs.confirm_cancelled(running)
    delete(project, lead)
    assert not Project.objects.exists()


def test_files_that_an_interrupted_deletion_left_go_at_the_next_start(project, lead):
    delete(project, lead)
    left = default_storage.save(f"projects/{project.pk}/originals/a", ContentFile(b"a"))
    neighbour = default_storage.save(f"projects/{project.pk}0/originals/a", ContentFile(b"a"))
    for step in steps_for("upgrade"):
        step()
    assert (default_storage.exists(left), default_storage.exists(neighbour)) == (False, True)


def test_a_new_project_never_inherits_a_deleted_ones_trail(project, lead):
    AuditEntry.objects.create(project_id=project.pk + 1, action=DELETED)  # as a restore leaves it
    new = create_project(name="New", scale=Scale(("a", "b"), ("b",)), lead=lead)
    assert [entry.action for entry in audit.trail_of(new)] == ["project.created"]


def test_a_project_takes_any_free_name(project, lead, outsider, as_user):
    client, url = as_user(lead), reverse("project-rename", args=[project.pk])
    assert "already a project" in client.post(url, {"name": "ELSEWHERE"}).text
    for name in ("TONGUE", "Língua"):
        client.post(url, {"name": name})
        assert Project.objects.get(pk=project.pk).name == name
    with pytest.raises(Refusal, match="already a project"):
        create_project(name="LÍNGUA", scale=Scale(("a", "b"), ("b",)), lead=lead)
