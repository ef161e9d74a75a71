from uuid import uuid4

import pytest
from django.urls import reverse
from shapely.geometry import shape

from annotations.models import Label, Region
from tests.factories import add_image

TRIANGLE = [[0, 0], [10, 0], [10, 10], [0, 0]]


@pytest.fixture
def put(project, annotator, as_user):
    url, client = reverse("api-region", args=[add_image(project).pk, uuid4()]), as_user(annotator)

    def send(ring=TRIANGLE, **fields):
        geometry = {"type": "Polygon", "coordinates": [ring]}
        body = {"change_id": uuid4(), "base_version": 0, "kind": "polygon", "geometry": geometry, **fields}
        return client.put(url, body, content_type="application/json")

    return send


def test_the_author_is_the_login(put, annotator, lead):
    put(author=lead.pk)
    assert Region.objects.get().author == annotator


def test_a_change_sent_twice_counts_once(put):
    change_id = uuid4()
    assert [put(change_id=change_id).json()["version"] for _ in range(2)] == [1, 1]


def test_a_change_to_an_outdated_version_is_a_conflict(put):
    put()
    put([[0, 0], [20, 0], [20, 20], [0, 0]], base_version=1)
    late = put(base_version=1)
    assert (late.status_code, shape(late.json()["geometry"]).area) == (409, 200)


def test_deleting_keeps_the_history(put):
    put()
    put(base_version=1, deleted=True)
    assert not Region.objects.present()
    assert [revision.deleted for revision in Region.objects.get().revisions.order_by("version")] == [
        False,
        True,
    ]


def test_a_bow_tie_keeps_both_halves(put):
    stored = shape(put([[0, 0], [10, 10], [10, 0], [0, 10], [0, 0]]).json()["geometry"])
    assert (stored.is_valid, stored.area) == (True, 50)


def test_a_cutout_over_the_edge_is_pushed_inside(put):
    ring = [[50.4, -5], [70.4, -5], [70.4, 15], [50.4, 15], [50.4, -5]]
    assert shape(put(ring, kind="cutout").json()["geometry"]).bounds == (44, 0, 64, 20)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"ring": [[0, 0], [5, 5]]}, "three corners"),
        ({"ring": [[0, 0], [5, 5], [9, 9], [0, 0]]}, "no area"),
        ({"ring": [[100, 0], [110, 0], [110, 10], [100, 0]]}, "outside the image"),
        ({"ring": [[0, 0], [1e300, 0], [5, 5], [0, 0]]}, "not a position"),
        ({"ring": [[0, 0], [30, 0], [30, 10], [0, 0]], "kind": "cutout"}, "square"),
        ({"geometry": "circle"}, "GeoJSON polygon"),
    ],
)
def test_an_unusable_shape_is_refused_with_the_reason(put, fields, reason):
    response = put(**fields)
    assert response.status_code == 400
    assert reason in response.json()["detail"]


def test_another_projects_label_is_refused(put, outsider):
    assert put(label=Label.objects.visible_to(outsider).first().pk).status_code == 400
