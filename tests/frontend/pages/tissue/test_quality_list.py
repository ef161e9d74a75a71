import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotations.models import Image, Tissue
from annotations.services.tissue.corrections import draw_tissue
from annotations.services.tissue.guidance import guided_tissue
from oralsite.projects.roles import Role
from tests.annotations.services.tissue.two_pieces import (
    LEFT,
    RIGHT,
    add_two_pieces,
    around,
    held,
    shape_around,
)
from tests.factories import add_member, add_region, run_jobs


@pytest.fixture
def url(project):
    return reverse("slide-quality", args=[project.pk])


def flags_in(client, url, **query):
    cards = client.get(url, query).context["cards"]
    return {card.slide.name: [flag.value for flag in card.flags] for card in cards}


def test_each_flag_filters_the_list_and_goes_with_its_remedy(project, lead, url, as_user):
    add_two_pieces(project, name="sound.png")
    emptied, blurred, unreadable = (
        add_two_pieces(project, name=f"{n}.png") for n in ("empty", "soft", "bad")
    )
    add_two_pieces(project, name="unscaled.png", scale=None)
    Tissue.objects.update(sharpness=100)
    Tissue.objects.filter(image=blurred).update(sharpness=0)
    Tissue.objects.filter(image=unreadable).update(unreadable=True, area=0, sharpness=None)
    for piece in (LEFT, RIGHT):
        draw_tissue(image=emptied, geometry=shape_around(piece), add=False, author=lead)
    client = as_user(lead)
    expected = {
        "empty.png": ["nearly_empty"],
        "soft.png": ["blurred"],
        "bad.png": ["unreadable"],
        "unscaled.png": ["no_scale"],
    }
    assert flags_in(client, url) == {"sound.png": [], **expected}
    assert flags_in(client, url, flag="any") == expected
    for name, [flag] in expected.items():
        assert flags_in(client, url, flag=flag) == {name: [flag]}
    rows = client.get(reverse("api-slides", args=[project.pk]), {"flag": "any"}).json()["results"]
    assert {row["name"]: row["flags"] for row in rows} == expected
    assert "Slide quality: 4 of 5 flagged" in client.get(reverse("project", args=[project.pk])).text

    draw_tissue(image=emptied, geometry=shape_around(LEFT), add=True, author=lead)
    assert flags_in(client, url, flag="nearly_empty") == {}
    [card] = client.get(url, {"flag": "no_scale"}).context["cards"]
    client.post(card.flags[0].remedies[1][1], {"microns_per_pixel": 7, "expected": 1})
    assert [image.name for image in Image.objects.filter(microns_per_pixel=7)] == ["unscaled.png"]
    assert flags_in(client, url, q="unscaled") == {"unscaled.png": ["not_found"]}
    assert "Finding tissue" in client.post(url, follow=True).text
    run_jobs()
    assert flags_in(client, url, flag="not_found") == {}


def test_the_list_loads_no_mask_and_asks_no_more_for_more_slides(project, lead, url, as_user):
    client, counts = as_user(lead), []
    client.get(url)  # a first request also saves the session
    for patients in ("A", "BCD"):
        for patient in patients:
            add_two_pieces(project, patient=patient)
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        counts.append(len(queries))
        assert not any('mask"' in query["sql"] for query in queries)
    assert counts[0] == counts[1]


def test_many_slides_are_limited_at_once_within_the_members_site(project, annotator, north, url, as_user):
    slides = [add_two_pieces(project, patient=name, diagnosis="severe") for name in "ABC"]
    elsewhere = add_two_pieces(project, site="South")
    healthy, severe = project.labels.all()
    for slide, label in zip([*slides, elsewhere], (severe, severe, healthy, severe), strict=True):
        add_region(slide, around(LEFT), label=label, author=annotator)
    client = as_user(add_member(project, "north", Role.CURATOR, site=north))
    assert len(flags_in(client, url)) == 3
    for unknown in (elsewhere.pk, 10**20):
        sent = {"images": [slides[0].pk, unknown]}
        response = client.post(reverse("api-slides-limit", args=[project.pk]), sent, "application/json")
        assert "not a slide of this project" in response.json()["detail"]
    limit = reverse("slides-limit", args=[project.pk])

    client.post(f"{limit}?all=yes", {"labels": [severe.pk]})
    run_jobs()
    assert [held(slide)[1] for slide in [*slides, elsewhere]] == [0, 0, 1, 1]
    assert guided_tissue(project) == {slides[0].pk: False, slides[1].pk: False}

    # The list has shown them the cases, so which slides they pick could follow the diagnosis.
    client.post(f"{limit}?id={slides[2].pk}")
    client.post(f"{limit}?id={slides[0].pk}&id={slides[1].pk}", {"lift": "yes"})
    run_jobs()
    assert guided_tissue(project) == {slide.pk: True for slide in slides}
    assert "None of these slides" in client.post(f"{limit}?id={slides[2].pk}", {"labels": [severe.pk]}).text

    client.post(f"{limit}?all=yes", {"lift": "yes"})
    run_jobs()
    assert guided_tissue(project) == {}


def test_limiting_the_slides_of_one_diagnosis_is_unblinded_even_if_none_was_listed(
    project, lead, annotator, as_user
):
    severe, healthy = (add_two_pieces(project, patient=one, diagnosis=one) for one in ("severe", "healthy"))
    for slide in (severe, healthy):
        add_region(slide, around(LEFT), author=annotator)
    as_user(lead).post(
        reverse("slides-limit", args=[project.pk], query={"all": "yes", "reference": "severe"})
    )
    run_jobs()
    assert guided_tissue(project) == {severe.pk: True}
