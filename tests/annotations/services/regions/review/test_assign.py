from collections import Counter

import pytest
from django.urls import reverse

from annotations.models import Task
from annotations.services.regions.review import submit
from oralsite.projects.roles import Role
from tests.factories import add_image, add_member


@pytest.fixture
def share(project, lead, as_user):
    for number in range(6):
        add_image(project, patient=f"P{number}", site="North" if number < 4 else "South")

    def post(*people, each_to=1, **choices):
        data = {"annotators": [one.pk for one in people], "each_to": each_to, **choices}
        return as_user(lead).post(reverse("review-assign", args=[project.pk]), data, follow=True).text

    return post


def loads():
    return Counter(task.annotator for task in Task.objects.all())


def test_images_are_dealt_evenly_and_a_repeat_only_fills_gaps(share, lead, annotator, colleague):
    share(annotator, colleague)
    assert loads() == {annotator: 3, colleague: 3}
    assert "No image that matches lacks" in share(annotator, colleague)
    share(annotator, colleague, each_to=2)
    assert sorted(annotator.annotation_tasks.values_list("number", flat=True)) == [1, 2, 3, 4, 5, 6]
    assert loads() == {annotator: 6, colleague: 6}


def test_a_number_of_images_is_drawn_from_those_that_lack_annotators(project, share, annotator):
    project.cases.filter(patient__pseudonym="P0").update(exclusion_reason="folded")
    for expected in (2, 4, 5):
        share(annotator, most=2)
        assert loads() == {annotator: expected}


def test_someone_confined_to_a_site_gets_only_its_images(project, share, south):
    local = add_member(project, "local", Role.ANNOTATOR, site=south)
    assert "Left over: 4." in share(local)
    assert {task.image.case.patient.site for task in Task.objects.all()} == {south}


def test_too_few_people_and_raters_are_refused(share, annotator, rater):
    assert "tick at least as many" in share(annotator, each_to=2)
    assert "Tick at least one person" in share()
    assert "valid choice" in share(rater)
    assert not loads()


def test_only_unfinished_tasks_that_match_are_moved_or_withdrawn(
    project, share, lead, annotator, colleague, north, as_user
):
    share(annotator)
    submit(image=project.images.first(), annotator=annotator)

    def move(query, action):
        url = reverse("review-move", args=[project.pk], query=query)
        as_user(lead).post(url, {"action": action, "annotators": [colleague.pk]})

    move({"site": north.pk}, "move")
    assert loads() == {annotator: 3, colleague: 3}
    move({"person": "nobody"}, "withdraw")
    move({"person": annotator.pk}, "withdraw")
    assert loads() == {annotator: 1, colleague: 3}


def test_progress_counts_by_site_and_person(project, share, lead, annotator, north, south, as_user):
    share(annotator, site=north.pk)
    submit(image=project.images.first(), annotator=annotator)
    url = reverse("review-progress", args=[project.pk])
    context = as_user(lead).get(url).context
    assert [(row.name, row.done, row.total, row.unassigned) for row in context["sites"]] == [
        ("North", 1, 4, 0),
        ("South", 0, 0, 2),
    ]
    assert [row.states for row in context["people"]] == [{"assigned": 3, "submitted": 1}]
    local = add_member(project, "local", Role.REVIEWER, site=south)
    assert as_user(local).get(url).context["people"] == []


def test_the_workspace_follows_the_queue(share, annotator, as_user):
    share(annotator)
    queue = [task.image for task in annotator.annotation_tasks.all()]
    submit(image=queue[3], annotator=annotator)
    context = as_user(annotator).get(reverse("image", args=[queue[2].pk])).context
    assert (context["previous"], context["next"]) == (queue[1], queue[3])
    assert context["onward"] == reverse("image", args=[queue[4].pk])


def test_each_page_opens_only_for_its_roles(project, lead, annotator, reviewer, rater, outsider, as_user):
    pages = {
        "queue": {lead, reviewer, annotator},
        **dict.fromkeys(("review", "review-progress", "review-tasks"), (lead, reviewer)),
        **dict.fromkeys(("review-assign", "review-settings"), (lead,)),
    }
    for user in (lead, annotator, reviewer, rater, outsider):
        client = as_user(user)
        found = {name: client.get(reverse(name, args=[project.pk])).status_code for name in pages}
        assert found == {name: 200 if user in allowed else 404 for name, allowed in pages.items()}
