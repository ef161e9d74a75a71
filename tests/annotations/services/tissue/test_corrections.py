import pytest
from django.urls import reverse
from shapely.geometry import Point, shape

from annotations.models import Image, Tissue
from annotations.services.importing.undo import plan_undo
from annotations.services.records.erasure import erase_patient
from annotations.services.records.sightings import record_sightings
from annotations.services.regions.tasks import assign
from annotations.services.tissue.corrections import draw_tissue, limit_tissue
from annotations.services.tissue.guidance import guided_tissue
from oralsite.projects.models import Project
from oralsite.projects.roles import Role
from tests.annotations.services.tissue.two_pieces import (
    GLASS,
    LEFT,
    RIGHT,
    add_two_pieces,
    around,
    held,
    shape_around,
)
from tests.factories import add_member, add_region, with_token


@pytest.fixture
def image(project):
    return add_two_pieces(project, diagnosis="severe")


def change(user, image, action, status=200, **sent):
    url = reverse("api-tissue", args=[image.pk])
    response = with_token(user).post(url, {"action": action, **sent}, format="json")
    assert response.status_code == status, response.content
    return response.json()


def test_two_people_correct_one_slide_and_neither_undoes_the_other_unseen(project, image, lead, annotator):
    assert held(image) == [1, 1, 0]
    found = bytes(Tissue.objects.get().mask)
    change(lead, image, "remove", geometry=shape_around(LEFT), base_version=0)
    state = change(annotator, image, "add", geometry=shape_around(GLASS), base_version=0)
    assert held(image) == [0, 1, 1]
    assert shape(state["outlines"]["removed"]).contains(Point(120, 120))
    assert shape(state["outlines"]["added"]).contains(Point(240, 300))
    assert state["area_mm2"] == pytest.approx((160 * 160 + 192 * 132) * 0.008**2, rel=0.15)

    assert change(lead, image, "restore", 409, version=0, base_version=1)["version"] == 2
    assert held(image) == [0, 1, 1]
    assert not change(lead, image, "restore", version=0, base_version=2)["corrected"]
    assert held(image) == [1, 1, 0]
    change(lead, image, "restore", version=1, base_version=3)
    change(lead, image, "add", geometry=shape_around(LEFT))
    assert held(image) == [1, 1, 0]

    authors = image.tissue_corrections.order_by("version").values_list("author", flat=True)
    assert list(authors) == [lead.pk, annotator.pk, lead.pk, lead.pk, lead.pk]
    assert project.audit_entries.filter(action="tissue.corrected").count() == 5
    assert bytes(Tissue.objects.get().mask) == found


def test_corrections_outlast_finding_the_tissue_again_and_go_with_the_patient(image, lead):
    change(lead, image, "remove", geometry=shape_around(LEFT))
    Image.objects.update(microns_per_pixel=7)
    image.refresh_from_db()
    assert held(image) == [0, 1, 0]
    Tissue.objects.all().delete()
    assert held(image) == [0, 1, 0]
    assert not image.regions.exists()
    erase_patient(patient=image.case.patient, typed="P1", actor=lead)
    assert not image.tissue_corrections.exists()


def test_undoing_an_import_keeps_a_slide_once_its_tissue_is_corrected(image, lead):
    assert plan_undo(image.added_by).removed["images"] == 1
    change(lead, image, "remove", geometry=shape_around(LEFT))
    reversal = plan_undo(image.added_by)
    assert reversal.removed["images"] == 0
    assert "corrected tissue" in reversal.staying[0].reason


def test_a_limit_takes_the_chosen_labels_and_says_when_the_regions_have_changed(project, image, lead):
    healthy, severe = project.labels.all()
    assert "no such region" in change(lead, image, "limit", 400)["detail"]
    add_region(image, around(LEFT), label=severe)
    add_region(image, around(GLASS), label=healthy)
    assert change(lead, image, "limit", labels=[severe.pk])["limit"] == {
        "labels": ["severe"],
        "outdated": False,
    }
    assert held(image) == [1, 0, 0]

    add_region(image, around(RIGHT), label=severe)
    assert change(lead, image, "add", geometry=shape_around(GLASS))["limit"]["outdated"]
    assert held(image) == [1, 0, 0]
    change(lead, image, "limit", labels=[severe.pk])
    assert held(image) == [1, 1, 0]
    change(lead, image, "unlimit")
    assert held(image) == [1, 1, 1]

    Project.objects.update(review_required=True)
    assert "approved" in change(lead, image, "limit", 400)["detail"]


@pytest.mark.parametrize(
    "sent",
    [
        {"action": "add"},
        {"action": "add", "geometry": {"type": "Point", "coordinates": [1, 1]}},
        {"action": "remove", "geometry": shape_around((900, 900, 10, 10))},
        {"action": "limit", "labels": [10**20]},
        {"action": "restore", "version": 10**20, "base_version": 0},
    ],
)
def test_a_senseless_change_is_refused(image, lead, sent):
    change(lead, image, status=400, **sent)
    assert not image.tissue_corrections.exists()


def test_tissue_is_unblinded_for_as_long_as_work_done_after_seeing_the_reference_counts(
    project, image, lead, annotator
):
    draw_tissue(image=image, geometry=shape_around(GLASS), add=True, author=annotator)
    record_sightings(annotator, [image.case])
    assert guided_tissue(project) == {image.pk: False}
    change(annotator, image, "remove", geometry=shape_around(LEFT))
    change(lead, image, "remove", geometry=shape_around(GLASS))
    assert guided_tissue(project) == {image.pk: True}
    change(annotator, image, "restore", version=1, base_version=3)
    assert guided_tissue(project) == {image.pk: False}

    add_region(image, around(LEFT), author=annotator)
    change(lead, image, "limit")
    assert guided_tissue(project) == {image.pk: True}
    change(lead, image, "restore", version=0, base_version=5)
    assert guided_tissue(project) == {}


def test_dropping_blind_work_after_seeing_the_reference_is_unblinded_until_it_is_restored(
    project, image, lead, annotator
):
    other = add_two_pieces(project, patient="P2")
    draw_tissue(image=image, geometry=shape_around(GLASS), add=True, author=annotator)
    for slide in (image, other):
        add_region(slide, around(LEFT), author=annotator)
        limit_tissue(image=slide, labels=[], author=annotator)
    record_sightings(lead, [image.case])
    blind = {image.pk: False, other.pk: False}
    for number, (action, sent) in enumerate(
        [("unlimit", {}), ("restore", {"version": 1}), ("restore", {"version": 0})]
    ):
        version = change(lead, image, action, base_version=2 + 2 * number, **sent)["version"]
        assert guided_tissue(project) == blind | {image.pk: True}
        change(lead, image, "restore", version=2, base_version=version)
        assert guided_tissue(project) == blind


def test_a_blinded_annotator_corrects_their_queue_and_sees_nothing_that_the_diagnosis_guided(
    project, image, lead, annotator, as_user
):
    assign(project=project, images=project.images.all(), annotators=[annotator], each_to=1, actor=lead)
    Project.objects.update(hide_diagnosis=True)
    change(annotator, add_two_pieces(project), "add", 404, geometry=shape_around(GLASS))
    assert not change(annotator, image, "add", geometry=shape_around(GLASS))["unblinded"]

    add_region(image, around(LEFT), label=project.labels.last())
    change(annotator, image, "limit", 400)
    limit_tissue(image=image, labels=["severe"], author=lead)
    state = as_user(annotator).get(reverse("api-tissue", args=[image.pk])).json()
    assert (state["limit"], state["outlines"]["outside"], state["versions"]) == (None, None, [])
    assert len(state["outlines"]["tissue"]["coordinates"]) == 2
    change(annotator, image, "unlimit", 400)

    change(lead, image, "unlimit")
    change(annotator, image, "restore", 400, version=2, base_version=3)
    state = change(annotator, image, "remove", geometry=shape_around(GLASS))
    assert [one["version"] for one in state["versions"]] == [4, 1]


def test_a_member_of_one_site_corrects_only_its_slides(project, image, north, south):
    change(add_member(project, "s", Role.CURATOR, site=south), image, "unlimit", 404)
    change(add_member(project, "n", Role.CURATOR, site=north), image, "remove", geometry=shape_around(LEFT))
    assert held(image) == [0, 1, 0]
