import pytest
import shapely
from django.urls import reverse

from annotations.geometry.repair import from_geojson
from oralsite.projects.roles import Role
from tests.annotations.tissue import BORDER_Y, LESION, add_mouth, add_section, overlap
from tests.factories import add_image, add_member, add_region

LINE = [[50, BORDER_Y], [750, BORDER_Y]]
BOX = [170, 120, 510, 390]


@pytest.fixture
def ask(as_user, annotator):
    def post(route, image, user=annotator, **body):
        return as_user(user).post(reverse(route, args=[image.pk]), body, content_type="application/json")

    return post


@pytest.mark.parametrize(("line", "side"), [(LINE, "left"), (LINE[::-1], "right")])
def test_the_epithelium_is_found_whichever_way_the_border_is_traced(project, ask, line, side):
    answer = ask("api-border", add_section(project), line=line, size=100).json()
    assert answer["side"] == side
    assert [from_geojson(cutout).bounds[1] for cutout in answer["cutouts"]] == [BORDER_Y - 75] * 7


def test_a_box_finds_the_lesion_and_clicks_add_parts_and_holes(project, ask):
    satellite, island = shapely.Point(590, 200).buffer(35), shapely.Point(300, 250).buffer(35)
    image = add_mouth(project, (LESION | satellite) - island)

    def outline(*clicks):
        points = [{"x": x, "y": y, "inside": inside} for x, y, inside in clicks]
        return from_geojson(ask("api-assist", image, box=BOX, clicks=points).json()["geometry"])

    assert overlap(outline(), LESION) > 0.95
    assert overlap(outline((300, 250, False)), LESION - island) > 0.94
    assert overlap(outline((590, 200, True)), LESION | satellite) > 0.93


@pytest.mark.parametrize(
    ("route", "body", "reason"),
    [
        ("api-border", {"line": [], "size": 16}, "too short"),
        ("api-border", {"line": [[5, 5]], "size": 16}, "too short"),
        ("api-border", {"line": LINE, "size": 49}, "does not fit"),
        ("api-assist", {"box": [5, 5, 7, 40]}, "too small"),
        ("api-assist", {"box": [100, 100, 200, 200]}, "on the image"),
        ("api-patches", {"outlines": [{}], "size": 16, "stride": 50, "share": 80}, "polygon"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_a_reason(project, ask, route, body, reason):
    response = ask(route, add_image(project), **body)
    assert response.status_code == 400
    assert reason in response.json()["detail"]


@pytest.mark.parametrize("line", [[[-90, -9], [-9, -90]], [[0, 0], [63, 0]], [[70, 20], [70, 40]]])
def test_a_line_at_or_past_the_edge_is_answered(project, ask, line):
    assert ask("api-border", add_image(project), line=line, size=16).status_code == 200


@pytest.mark.parametrize("box", [[0, 0, 64, 48], [50, 34, 90, 90]])
def test_a_box_at_the_edge_gives_an_outline_inside_the_image(project, ask, box):
    answer = ask("api-assist", add_image(project), box=box, clicks=[{"x": 56, "y": 40, "inside": True}])
    assert shapely.box(0, 0, 64, 48).covers(from_geojson(answer.json()["geometry"]))


def test_only_those_who_see_the_image_get_proposals_or_cutouts(project, ask, as_user, outsider, rater, south):
    image = add_image(project)
    thumbnail = reverse("api-cutout", args=[add_region(image, kind="cutout").pk])
    for user in (outsider, rater, add_member(project, "southern", Role.ANNOTATOR, site=south)):
        assert {
            ask(route, image, user).status_code for route in ("api-border", "api-assist", "api-patches")
        } == {404}
        assert as_user(user).get(thumbnail).status_code == 404
