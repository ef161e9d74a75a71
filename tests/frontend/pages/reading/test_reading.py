from io import BytesIO

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image as Pillow

from annotations.models import Patient, RegionKind
from oralsite.projects.services.members import remove_member
from raters.models import Aid, Assignment, Read
from raters.services.closing.close import close_study
from tests.classifier.cohort import add_cohort, train
from tests.factories import add_image, add_region
from tests.raters.studies import H, S, add_cases, add_study, finish_round, next_assignment


@pytest.fixture
def client(rater, as_user):
    return as_user(rater)


def url(name, assignment, *more):
    return reverse(f"api-reading-{name}", args=[assignment.pk, *more])


def submit(client, assignment, **answers):
    return client.post(url("read", assignment), answers, content_type="application/json")


def first_shown(client, study, rater):
    return client.get(url("queue", next_assignment(study, rater))).json()["queue"][0]


def test_a_rater_reads_in_their_stored_order_to_the_end(project, rater, client):
    add_cases(project, H, S)
    add_study(project, rater)
    first, second = Assignment.objects.all()
    [left] = submit(client, first, grade=S, confidence=3, comment="Ridges").json()["queue"]
    assert (left["alias"], left["number"], left["total"]) == (second.alias, 2, 2)
    assert submit(client, second, grade=None).json() == {"queue": []}
    assert "Finished" in client.get(reverse("read", args=[first.pk]), follow=True).text
    assert list(Read.objects.order_by("pk").values_list("grade", "confidence", "comment")) == [
        (S, 3, "Ridges"),
        ("", None, ""),
    ]


def test_an_answer_after_closing_is_refused_aloud(project, rater, client):
    add_cases(project, H)
    close_study(study=add_study(project, rater), actor=None)
    response = submit(client, Assignment.objects.get(), grade=S)
    assert (response.status_code, response.json()["late"]) == (400, True)
    assert "was closed before all your answers had arrived" in response.json()["detail"]


def test_pixels_are_only_for_the_assignments_own_rater_while_it_is_readable(
    project, lead, rater, other, client, as_user, clock
):
    add_cases(project, H)
    study = add_study(project, rater, other, unaided_rounds=2, washout_days=3)

    def reached(visitor, assignment):
        return {
            visitor.get(one).status_code
            for one in (url("tile", assignment, 0, 0, 0, 0), url("thumbnail", assignment, 0))
        }

    first = next_assignment(study, rater)
    assert [reached(one, first) for one in (client, as_user(other), as_user(lead))] == [{200}, {404}, {404}]
    finish_round(study, rater)
    assert next_assignment(study, rater) is None
    second = Assignment.objects.get(round__number=2)
    assert reached(client, first) == reached(client, second) == {404}
    clock.advance(days=3)
    assert reached(client, second) == {200}
    remove_member(membership=rater.memberships.get(), actor=lead)
    assert reached(client, second) == {404}


def test_raters_see_the_outline_without_its_label_and_only_the_chosen_facts(project, rater, client):
    [case] = add_cases(project, S)
    Patient.objects.update(age=61, sex="female")
    add_region(
        case.images.get(), (4, 6, 20, 30), label=project.labels.create(name="Planted label", colour="#123456")
    )
    shown = first_shown(client, add_study(project, rater, guides=True, clinical=["age"]), rater)
    [[ring]] = (one["guides"] for one in shown["pictures"])
    assert {tuple(corner) for corner in ring} == {(4, 6), (20, 6), (20, 30), (4, 30)}
    assert shown["clinical"] == [["Age", "61"]]
    assert "Planted" not in str(shown)
    assert "123456" not in str(shown)
    assert first_shown(client, add_study(project, rater), rater)["pictures"][0]["guides"] == []


@pytest.mark.parametrize("design", [{"unit": "region"}, {"shown": "cutouts"}])
def test_a_crop_shows_nothing_around_it(project, rater, client, design):
    pixels = np.zeros((128, 128, 3), np.uint8)
    pixels[32:64, 64:96, 0] = 255
    add_region(add_image(project, pixels=pixels, diagnosis=S), (64, 32, 96, 64), kind=RegionKind.CUTOUT)
    [picture] = first_shown(client, add_study(project, rater, **design), rater)["pictures"]
    tile = client.get(picture["source"]["tileUrl"].format(level=0, column=0, row=0)).content
    assert picture["source"]["width"] == 32
    assert np.asarray(Pillow.open(BytesIO(tile)))[..., 0].min() > 230


def test_each_image_can_be_a_unit(project, rater):
    for _ in range(2):
        add_image(project, case="C1", diagnosis=S)
    assert [entry.views.count() for entry in add_study(project, rater, unit="image").cases.all()] == [1, 1]


def test_the_model_is_hidden_until_the_unaided_answer_is_locked(project, rater, client, small_resnet):
    add_cohort(project)
    study = add_study(project, rater, model=train(project), aid=Aid.AFTER)
    assignment = next_assignment(study, rater)
    assert first_shown(client, study, rater)["aid"] is None
    assert client.get(url("heat", assignment, 0)).status_code == 404
    aid = submit(client, assignment, grade=H).json()["queue"][0]["aid"]
    assert (aid["call"] == "Positive") == (assignment.study_case.reference == S)
    assert client.get(aid["heatUrls"][0])["Content-Type"] == "image/png"
