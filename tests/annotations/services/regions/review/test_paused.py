"""A task that nobody should work on leaves every queue and count, and returns when its cause has passed."""

import pytest
from django.urls import reverse

from annotations.models import Case, Patient, Task
from annotations.services.records.editing import edit_many, edit_record
from annotations.services.records.merging import merge_patients
from annotations.services.regions import review
from annotations.services.regions.tasks import assign, reassign, withdraw
from oralsite.projects.roles import Role
from oralsite.projects.services.members import remove_member, set_member
from tests.factories import add_image, add_member


@pytest.fixture
def local(project, north):
    return add_member(project, "local", Role.ANNOTATOR, site=north)


@pytest.fixture
def task(project, lead, local, reviewer):
    add_image(project)
    assign(project=project, images=project.images.all(), annotators=[local], each_to=1, actor=lead)
    return Task.objects.get()


def edit(record, **wanted):
    record.refresh_from_db()
    edit_record(
        record=record, seen={name: getattr(record, name) for name in wanted}, wanted=wanted, actor=None
    )


def regrant(task, roles=(Role.ANNOTATOR,), site=None):
    set_member(project=task.image.project, user=task.annotator, roles=roles, site=site, actor=None)


CAUSES = {
    "excluded in a form": lambda task, south: edit(task.image.case, exclusion_reason="Blurred"),
    "excluded in bulk": lambda task, south: edit_many(
        rows=Case.objects.all(), expected=1, changes={"exclusion_reason": "Blurred"}, actor=None
    ),
    "patient moved in bulk": lambda task, south: Patient.objects.update(site=south),
    "image moved": lambda task, south: edit(
        task.image, case_id=add_image(south.project, site="South").case_id
    ),
    "patient merged": lambda task, south: merge_patients(
        kept=add_image(south.project, site="South").case.patient, other=task.image.case.patient, actor=None
    ),
    "member moved": lambda task, south: regrant(task, site=south),
    "member no longer draws": lambda task, south: regrant(task, roles=[Role.VIEWER]),
    "member removed": lambda task, south: remove_member(
        membership=task.annotator.memberships.get(), actor=None
    ),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_task_is_paused_by_every_door(cause, task, project, lead, south, as_user):
    client = as_user(lead)
    assert Task.objects.unfinished().count() == 1
    CAUSES[cause](task, south)
    [listed] = client.get(reverse("api-queues", args=[project.pk]), {"state": "paused"}).json()["results"]
    assert (listed["state"], listed["pause"]) == (
        "paused",
        "excluded" if "excluded" in cause else "out_of_reach",
    )
    [person] = client.get(reverse("review-progress", args=[project.pk])).context["people"]
    assert (dict(person.states), person.total) == ({"paused": 1}, 0)
    assert "Tasks to do: 0" in client.get(reverse("project", args=[project.pk])).text
    tasks = reverse("review-tasks", args=[project.pk])
    assert [len(client.get(tasks, {"state": one}).context["page"]) for one in ("paused", "assigned")] == [
        1,
        0,
    ]


def test_including_the_case_again_restores_the_task_as_it_was(task, project, local, reviewer, as_user):
    def queue():
        return [one.state for one in as_user(local).get(reverse("queue", args=[project.pk])).context["page"]]

    review.submit(image=task.image, annotator=local)
    edit(task.image.case, exclusion_reason="Blurred")
    assert (queue(), list(review.waiting_for(project, reviewer))) == ([], [])
    edit(task.image.case, exclusion_reason="")
    assert (queue(), list(review.waiting_for(project, reviewer))) == (["submitted"], [task])


def test_work_that_was_handed_in_is_still_reviewed_after_a_move(task, project, local, reviewer, south):
    review.submit(image=task.image, annotator=local)
    Patient.objects.update(site=south)
    assert list(review.waiting_for(project, reviewer)) == [task]


def test_an_image_out_of_its_annotators_reach_lacks_an_annotator(
    task, project, lead, colleague, south, as_user
):
    Patient.objects.update(site=south)
    sites = as_user(lead).get(reverse("review-progress", args=[project.pk])).context["sites"]
    assert {row.name: row.unassigned for row in sites} == {"North": 0, "South": 1}
    form = {"annotators": [colleague.pk], "each_to": 1, "most": 5}
    as_user(lead).post(reverse("review-assign", args=[project.pk]), form)
    assert Task.objects.unfinished().get().annotator == colleague


def test_a_paused_task_can_be_moved_unless_excluded_and_always_withdrawn(
    task, project, lead, colleague, south
):
    order = {"project": project, "tasks": Task.objects.all(), "actor": lead}
    Patient.objects.update(site=south)
    assert reassign(annotators=[colleague], **order).assigned == 1
    Case.objects.update(exclusion_reason="Blurred")
    assert reassign(annotators=[lead], **order).assigned == 0
    images = project.images.all()
    assert (
        assign(project=project, images=images, annotators=[lead, colleague], each_to=2, actor=lead).assigned
        == 0
    )
    assert withdraw(**order) == 1
