"""A hidden annotator walks every URL, in a project where each secret is a planted word."""

import re
from itertools import product
from uuid import uuid4

import pytest
from django.urls import URLResolver, get_resolver, reverse
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.models import Sighting
from annotations.services.exporting.exports import start_export
from annotations.services.records.references import set_reference
from annotations.services.regions.comments import add_comment
from annotations.services.regions.tasks import assign
from oralsite.projects.models import User
from tests.factories import add_image, add_region, run_jobs

PLANTED = (
    "zqfile",
    "zqpatient",
    "zqcase",
    "zqsite",
    "zqsource",
    "zqcolleague",
    "zqcomment",
    "badge-positive",
)
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for one in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(one, URLResolver):
            yield from routes(one.url_patterns, prefix + str(one.pattern))
        else:
            yield prefix + str(one.pattern)


@pytest.fixture
def image(project, lead, annotator, colleague):
    User.objects.filter(pk=colleague.pk).update(name="zqcolleague")
    names = {"patient": "zqpatient", "case": "zqcase", "site": "zqsite"}
    image = add_image(project, name="zqfile.png", **names)
    set_reference(case=image.case, reference="severe", source="zqsource", actor=None)
    assign(
        project=project, images=project.images.all(), annotators=[annotator, colleague], each_to=2, actor=lead
    )
    add_image(project, name="zqfile-2.png", **names)
    return image


@pytest.fixture
def theirs(project, image, lead, annotator, colleague):
    label = project.labels.get(grade="severe")
    theirs = add_region(image, (5, 5, 37.25, 30), label=label, author=colleague)
    add_comment(region=theirs, text="zqcomment", author=lead)
    add_comment(region=add_region(image, author=annotator), text="zqcomment", author=colleague)
    return theirs


@pytest.fixture
def hide(project, lead, as_user):
    return lambda rule: as_user(lead).post(reverse("review-settings", args=[project.pk]), {rule: "on"})


def walk(client, project, theirs):
    """The text of every page and route that opens, by its URL."""
    image = theirs.image
    known = {
        "project_id": [project.pk],
        "image_id": project.images.values_list("pk", flat=True),
        "case_id": [image.case_id],
        "patient_id": [image.case.patient_id],
        "site_id": [image.case.patient.site_id],
        "region_id": [theirs.pk],
        "task_id": image.tasks.values_list("pk", flat=True),
        "export_id": project.exports.values_list("pk", flat=True),
        "job_id": project.jobs.values_list("pk", flat=True),
    }
    opened = {}
    for route in routes():
        if "^" in route or "schema" in route:
            continue
        for values in product(*(known.get(name, [0]) for name in PARAMETER.findall(route))):
            url = "/" + PARAMETER.sub("{}", route).format(*values)
            response = client.get(url, {"reference": "severe"})
            if response.status_code == 200:
                opened[url] = f"{response.headers} {response.getvalue().decode(errors='replace')}"
    return opened


def found_in(opened, words):
    return {(url, word) for url, text in opened.items() for word in words if word in text}


def test_no_url_tells_a_hidden_annotator_anything(project, theirs, lead, annotator, hide, as_user):
    start_export(project=project, parts=["tables"], site=None, actor=lead)
    run_jobs()
    secrets = (*PLANTED, str(theirs.pk), "37.25")
    hide("hide_diagnosis")
    opened = walk(as_user(annotator), project, theirs)
    assert found_in(opened, secrets) == set()
    assert "Image 1" in opened[reverse("image", args=[theirs.image_id])]
    assert reverse("queue", args=[project.pk]) in opened
    # Even a count would answer a filter by diagnosis.
    assert [url for url in opened if f"/projects/{project.pk}/" in url and "queue" not in url] == []
    assert not [url for url in opened if f"/images/{project.images.last().pk}/" in url]
    assert not Sighting.objects.filter(user=annotator).exists()
    assert {word for _url, word in found_in(walk(as_user(lead), project, theirs), secrets)} == set(secrets)


def test_annotators_can_be_hidden_from_one_another_alone(project, theirs, annotator, hide, as_user):
    hide("hide_annotators")
    opened = walk(as_user(annotator), project, theirs)
    assert found_in(opened, ("zqcolleague", "zqcomment", str(theirs.pk), "37.25")) == set()
    assert "zqcase" in opened[reverse("image", args=[theirs.image_id])]


def test_a_hidden_region_is_not_returned_as_a_conflict(theirs, annotator, hide, as_user):
    hide("hide_annotators")
    body = {
        "change_id": uuid4(),
        "base_version": 0,
        "kind": "polygon",
        "geometry": to_geojson(box(1, 1, 9, 9)),
    }
    url = reverse("api-region", args=[theirs.image_id, theirs.pk])
    response = as_user(annotator).put(url, body, content_type="application/json")
    assert (response.status_code, list(response.json())) == (423, ["detail"])


def test_a_hidden_annotator_lands_in_their_queue(project, annotator, hide, as_user):
    hide("hide_diagnosis")
    response = as_user(annotator).get(reverse("project", args=[project.pk]))
    assert response.url == reverse("queue", args=[project.pk])
