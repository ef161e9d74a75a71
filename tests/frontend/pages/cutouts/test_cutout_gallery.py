from io import BytesIO

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image as Pillow

from annotations.models import Region, Sighting
from frontend.pages.cutouts import views
from oralsite.projects.roles import Role
from tests.annotations.tissue import BORDER_Y, add_section
from tests.factories import add_image, add_member, add_region


@pytest.fixture
def url(project):
    return reverse("cutouts", args=[project.pk])


def ticks(*cutouts):
    return [f"{cutout.pk}:{cutout.version}" for cutout in cutouts]


def test_cutouts_are_grouped_by_label_or_inherited_reference_and_paged(
    project, lead, as_user, url, monkeypatch
):
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    severe, unknown = add_image(project, diagnosis="severe"), add_image(project)
    labelled = add_region(severe, kind="cutout", label=project.labels.get(name="healthy"))
    inheriting = [add_region(severe, kind="cutout") for _ in range(3)]
    open_case = add_region(unknown, kind="cutout")
    add_region(severe)
    Region.objects.filter(pk=add_region(severe, kind="cutout").pk).update(deleted=True)
    client = as_user(lead)

    first = client.get(url)
    assert [group.count for group in first.context["groups"]] == [1, 3, 1]
    assert f"{reverse('image', args=[severe.pk])}?region={labelled.pk}" in first.text
    assert "case: severe" in first.text
    assert list(client.get(url, {"reference": "severe", "page": 2}).context["page"]) == inheriting[2:]
    assert list(client.get(url, {"reference": ""}).context["page"]) == [open_case]
    assert Sighting.objects.get().case == severe.case


def test_a_thumbnail_shows_the_cutouts_own_pixels(project, lead, as_user):
    cutout = add_region(add_section(project), (40, BORDER_Y - 75, 140, BORDER_Y + 25), kind="cutout")
    jpeg = as_user(lead).get(reverse("api-cutout", args=[cutout.pk])).content
    assert (np.array(Pillow.open(BytesIO(jpeg)))[..., 0].mean(axis=1) < 190).tolist() == [True] * 75 + [
        False
    ] * 25


def test_relabelling_makes_revisions_and_stops_at_a_cutout_that_changed(project, annotator, as_user, url):
    image, severe, client = add_image(project), project.labels.get(name="severe"), as_user(annotator)
    one, other = (add_region(image, kind="cutout") for _ in range(2))

    client.post(url, {"id": ticks(other), "label": severe.pk})
    stale = client.post(url, {"id": ticks(one, other), "label": project.labels.first().pk}, follow=True)
    assert "Someone has just changed" in stale.text
    assert list(image.regions.values_list("label", "version")) == [(None, 1), (severe.pk, 2)]
    assert other.revisions.get(version=2).author == annotator

    client.post(url, {"id": ticks(*image.regions.all()), "label": "0"})
    assert list(image.regions.values_list("label", "version")) == [(None, 1), (None, 3)]
    assert "Tick some" in client.post(url, {"id": "nonsense", "label": "0"}, follow=True).text


def test_the_gallery_keeps_to_the_access_rule(project, as_user, url, outsider, rater, annotator, south):
    cutout = add_region(add_image(project), kind="cutout")
    change = {"id": ticks(cutout), "label": project.labels.first().pk}
    southern = as_user(add_member(project, "southern", Role.ANNOTATOR, site=south))
    assert "No cutouts yet" in southern.post(url, change, follow=True).text
    assert as_user(add_member(project, "viewer", Role.VIEWER)).post(url, change).status_code == 404
    assert Region.objects.get().label is None

    project.hide_diagnosis = True
    project.save()
    assert {as_user(user).get(url).status_code for user in (outsider, rater, annotator)} == {404}
