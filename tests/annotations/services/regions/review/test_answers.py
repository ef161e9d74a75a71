from uuid import uuid4

import pytest
from django.urls import reverse

from annotations.models import Comment, Region
from annotations.services.regions.review import RegionClosed, submit
from annotations.services.regions.saving import RegionChange, save_region
from tests.factories import add_image, add_region


@pytest.fixture
def region(project, reviewer, annotator):
    return add_region(add_image(project), author=annotator)


@pytest.fixture
def task(region, annotator):
    return submit(image=region.image, annotator=annotator)


@pytest.fixture
def post(as_user):
    def send(user, name, *args, **body):
        return as_user(user).post(reverse(name, args=args), body, content_type="application/json")

    return send


def seen(image):
    return list(image.regions.present().values("id", "version"))


def change(region, author):
    region.refresh_from_db()
    again = RegionChange(uuid4(), region.version, region.kind, region.geometry)
    save_region(image=region.image, region_id=region.pk, change=again, author=author)


def state(task):
    task.refresh_from_db()
    return task.state


def test_submitted_work_is_locked_until_taken_back(task, region, annotator, colleague, post):
    for person in (annotator, colleague):
        with pytest.raises(RegionClosed):
            change(region, person)
    assert post(colleague, "api-take-back", task.pk).status_code == 404
    assert post(annotator, "api-take-back", task.pk).json()["state"] == "assigned"
    change(region, annotator)


def test_approval_covers_corrections_but_not_a_colleagues_regions(task, region, reviewer, colleague, post):
    add_region(task.image, author=colleague)
    change(region, reviewer)
    added = add_region(task.image, author=reviewer)
    post(reviewer, "api-approve", task.pk, seen=seen(task.image))
    assert set(Region.objects.approved()) == {region, added}
    assert "no longer waiting" in post(reviewer, "api-return", task.pk, note="Late").json()["detail"]


def test_what_the_reviewer_has_not_seen_is_not_approved(task, region, reviewer, lead, post):
    looked = seen(task.image)
    change(region, lead)
    assert "have changed" in post(reviewer, "api-approve", task.pk, seen=looked).json()["detail"]
    assert (state(task), Region.objects.approved().count()) == ("submitted", 0)


def test_a_change_withdraws_the_approval_and_reopens_the_task(task, region, annotator, reviewer, post):
    post(reviewer, "api-approve", task.pk, seen=seen(task.image))
    assert state(task) == "approved"
    change(region, annotator)
    assert (state(task), Region.objects.approved().count()) == ("assigned", 0)


def test_only_a_lead_approves_their_own_work(task, annotator, reviewer, lead, post):
    assert post(annotator, "api-approve", task.pk, seen=seen(task.image)).status_code == 404
    for person, status in ((reviewer, 400), (lead, 200)):
        own = submit(image=task.image, annotator=person)
        assert post(person, "api-approve", own.pk, seen=[]).status_code == status


def test_returning_needs_a_reason(task, region, reviewer, post):
    assert "Say what to change" in post(reviewer, "api-return", task.pk, note=" ").json()["detail"]
    for text in (" ", "x" * 2001):
        assert post(reviewer, "api-thread", task.image_id, region.pk, text=text).status_code == 400
    post(reviewer, "api-thread", task.image_id, region.pk, text="Too wide")
    assert post(reviewer, "api-return", task.pk).json()["state"] == "returned"


def test_outsiders_and_raters_reach_nothing(task, region, outsider, rater, post):
    for user in (outsider, rater):
        for name, *args in (
            ("api-submit", task.image_id),
            ("api-approve-loose", task.image_id),
            ("api-return", task.pk),
            ("api-thread", task.image_id, region.pk),
        ):
            assert post(user, name, *args, text="x", note="x", seen=[]).status_code == 404
    assert not Comment.objects.exists()


def test_regions_in_nobodys_queue_are_approved_apart(project, task, reviewer, colleague, post):
    imported, unassigned = add_region(task.image), add_region(task.image, author=colleague)
    post(reviewer, "review-imported", project.pk)
    assert set(Region.objects.approved()) == {imported}
    post(reviewer, "api-approve-loose", task.image_id, seen=seen(task.image))
    assert set(Region.objects.approved()) == {imported, unassigned}
