import pytest
from django.urls import reverse
from shapely.geometry import shape

from oralsite.projects.roles import Role
from tests.factories import add_image, add_member, add_region


@pytest.fixture
def image(project, annotator):
    image, severe = add_image(project), project.labels.get(name="severe")
    others = [add_member(project, name, Role.ANNOTATOR) for name in ("annotator-b", "annotator-c")]
    for author, left in zip([annotator, *others], (0, 10, 40), strict=True):
        add_region(image, (left, 0, left + 20, 20), label=severe, author=author)
    add_region(image, (0, 30, 10, 40), label=project.labels.get(name="healthy"), author=annotator)
    return image


def figures(response):
    return {one["label_name"]: [pair["dice"] for pair in one["pairs"]] for one in response.json()}


def test_each_pair_is_scored_for_each_label(image, lead, as_user):
    response = as_user(lead).get(reverse("api-agreement", args=[image.pk]))
    assert figures(response) == {"severe": [0.5, 0, 0], "healthy": [0, 0, None]}


def test_adopting_leaves_only_the_majority_and_keeps_the_figures(image, lead, as_user):
    client, url = as_user(lead), reverse("api-agreement", args=[image.pk])
    before = figures(client.get(url))
    for _ in range(2):
        assert figures(client.post(url)) == before
        [region] = image.regions.present()
        assert (shape(region.geometry).bounds, region.label.name, region.author) == (
            (10, 0, 20, 20),
            "severe",
            lead,
        )


def test_an_annotator_cannot_adopt(image, annotator, as_user):
    assert as_user(annotator).post(reverse("api-agreement", args=[image.pk])).status_code == 404


def test_one_lesion_under_two_labels_overlaps_regardless_of_label(project, annotator, lead, as_user):
    image, colleague = add_image(project), add_member(project, "annotator-b", Role.ANNOTATOR)
    add_region(image, (0, 0, 20, 20), label=project.labels.get(name="severe"), author=annotator)
    add_region(image, (10, 0, 30, 20), author=colleague)
    client, url = as_user(lead), reverse("api-agreement", args=[image.pk])
    assert figures(client.get(url)) == {"severe": [0], None: [0]}
    any_label = {"dice": 0.5, "iou": pytest.approx(1 / 3), "differently_labelled": 1}
    assert [one["pairs"][0]["any_label"] for one in client.get(url).json()] == [any_label] * 2
    assert "same label" in client.post(url).json()["detail"]

    add_region(image, (15, 0, 20, 20), label=project.labels.get(name="severe"), author=colleague)
    assert client.get(url).json()[0]["pairs"][0]["any_label"]["differently_labelled"] == 0.5
