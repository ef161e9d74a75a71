from uuid import uuid4

import pytest
from django.urls import reverse

from annotations.models import Case, Image, Patient, Region
from oralsite.projects.roles import Role
from tests.factories import add_image, add_member, add_region


@pytest.fixture
def image(project):
    return add_image(project, site="North")


def routes(image):
    return [
        reverse("image", args=[image.pk]),
        reverse("api-tile", args=[image.pk, 0, 0, 0]),
        reverse("api-thumbnail", args=[image.pk]),
        reverse("api-regions", args=[image.pk]),
    ]


def test_only_those_who_see_the_case_reach_its_image(
    image, project, south, annotator, rater, outsider, as_user
):
    southerner = add_member(project, "southerner", Role.CURATOR, site=south)
    for user, status in [(annotator, 200), (rater, 404), (southerner, 404), (outsider, 404)]:
        assert {as_user(user).get(url).status_code for url in routes(image)} == {status}, user


def test_nobody_reaches_an_image_without_signing_in(image, client):
    assert {client.get(url).status_code for url in routes(image)} == {302, 403}


@pytest.mark.parametrize("model", [Patient, Case, Image, Region])
def test_a_confined_member_counts_only_their_site(model, image, project, south):
    add_region(image)
    add_region(add_image(project, site="South"))
    southerner = add_member(project, "southerner", Role.VIEWER, site=south)
    assert (model.objects.count(), model.objects.visible_to(southerner).count()) == (2, 1)


def test_a_viewer_changes_nothing(image, project, as_user):
    client = as_user(add_member(project, "viewer", Role.VIEWER))
    assert client.put(reverse("api-region", args=[image.pk, uuid4()])).status_code == 404
    assert client.post(reverse("api-batches", args=[project.pk])).status_code == 404
    assert client.get(reverse("people", args=[project.pk])).status_code == 404
