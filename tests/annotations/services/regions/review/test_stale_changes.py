"""A change that was made before review moved on is saved only when its author insists."""

from uuid import uuid4

import pytest
from django.urls import reverse

from annotations.services.regions import review
from tests.factories import add_image, add_region


@pytest.fixture
def image(project):
    return add_image(project)


@pytest.fixture
def region(image, annotator):
    return add_region(image, author=annotator)


@pytest.fixture
def open_tab(as_user, image, region):
    """`open_tab(user)` gives a function that changes the region from a page opened just now."""

    def tab(user):
        client = as_user(user)
        opened = client.get(reverse("image", args=[image.pk])).context["config"]["seen"]

        def change(seen=opened, region=region):
            region.refresh_from_db()
            body = {"change_id": uuid4(), "base_version": region.version, "kind": "polygon", "seen": seen}
            url = reverse("api-region", args=[image.pk, region.pk])
            return client.put(url, body | {"geometry": region.geometry}, "application/json")

        return change

    return tab


def approved(image, annotator, reviewer):
    task = review.submit(image=image, annotator=annotator)
    review.approve(task=task, seen=dict(image.regions.values_list("pk", "version")), reviewer=reviewer)
    return task


@pytest.mark.parametrize("who", ["annotator", "reviewer", "colleague"])
def test_approved_work_is_reopened_only_on_request(request, who, image, annotator, reviewer, open_tab):
    change = open_tab(request.getfixturevalue(who))
    approved(image, annotator, reviewer)
    question = change()
    assert (question.status_code, image.tasks.get().state, image.regions.approved().count()) == (
        412,
        "approved",
        1,
    )
    assert change(question.json()["seen"]).status_code == 200
    assert image.tasks.get().state != "approved"


def test_a_page_that_shows_the_approval_asks_nothing_until_the_next(image, annotator, reviewer, open_tab):
    approved(image, annotator, reviewer)
    change = open_tab(annotator)
    assert [change().status_code for _ in range(2)] == [200, 200]
    approved(image, annotator, reviewer)
    assert change().status_code == 412


def test_returned_work_asks_and_work_taken_back_does_not(image, annotator, reviewer, open_tab):
    change, task = open_tab(annotator), review.submit(image=image, annotator=annotator)
    assert change().status_code == 423
    review.send_back(task=task, note="Too wide.", reviewer=reviewer)
    assert "returned" in change().json()["detail"]
    review.take_back(task=review.submit(image=image, annotator=annotator))
    assert change().status_code == 200


def test_without_review_what_was_handed_in_does_not_change_unasked(image, annotator, open_tab):
    change = open_tab(annotator)
    review.submit(image=image, annotator=annotator)
    assert (change().status_code, open_tab(annotator)().status_code) == (412, 200)


def test_an_approval_without_a_task_is_not_withdrawn_unasked(project, image, annotator, reviewer, open_tab):
    imported, change = add_region(image), open_tab(annotator)
    review.approve_imported(project=project, reviewer=reviewer)
    assert (change(region=imported).status_code, change().status_code) == (412, 200)
