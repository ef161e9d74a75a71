"""The outline assist before an image is prepared, and without weights."""

import numpy as np
import pytest
import shapely
from django.core.management import call_command
from django.urls import reverse

from annotations.geometry.repair import from_geojson
from annotations.services.records.erasure import erase_patient
from classifier import doctor
from classifier.engine.assist.windows import serves, view_of, window_for
from oralsite.doctor import CheckFailed
from oralsite.jobs.models import Job, Queue
from oralsite.projects.roles import Role
from tests.annotations.tissue import LESION, add_mouth, overlap
from tests.factories import add_image, add_member, run_jobs

CLICK = {"x": 260, "y": 200, "inside": True}


@pytest.fixture
def ask(as_user, annotator):
    def post(image, route="api-assist", user=annotator, **body):
        return as_user(user).post(reverse(route, args=[image.pk]), body, content_type="application/json")

    return post


@pytest.fixture
def no_weights(settings, tmp_path):
    settings.WEIGHTS_DIR = str(tmp_path)
    return tmp_path


def test_a_click_is_answered_by_colour_while_one_job_prepares_the_image(project, ask, lead, clock):
    image = add_mouth(project)
    answer = ask(image, clicks=[CLICK]).json()
    assert overlap(from_geojson(answer.pop("geometry")), LESION) > 0.9
    assert answer == {"method": "grabcut", "preparation": "preparing", "reason": ""}

    clock.advance(minutes=1)
    assert "such as an import" in ask(image, "api-assist-prepare", lead).json()["reason"]
    assert Job.objects.get().queue == Queue.FILES


def test_who_moves_on_leaves_no_waiting_job_behind(project, ask, lead):
    first, second, third = (add_image(project) for _ in range(3))
    ask(first, "api-assist-prepare", lead)
    for image in (second, third):
        ask(image, "api-assist-prepare")
    assert [job.payload["image"] for job in Job.objects.all()] == [first.pk, third.pk]


def test_without_weights_the_cause_is_named_and_no_job_is_queued_for_a_while(project, ask, no_weights, clock):
    image = add_mouth(project)
    ask(image, "api-assist-prepare")
    run_jobs()
    answer = ask(image, clicks=[CLICK]).json()
    assert (answer["method"], answer["preparation"], Job.objects.count()) == ("grabcut", "unavailable", 1)
    assert f"{no_weights}/sam2.1-hiera-tiny.safetensors" in answer["reason"]

    clock.advance(hours=2)
    (no_weights / "sam2.1-hiera-tiny.safetensors").write_bytes(b"half a download")
    assert ask(image, "api-assist-prepare").json()["preparation"] == "preparing"
    run_jobs()
    assert "is damaged" in Job.objects.get().error


def test_doctor_names_the_missing_weights_and_the_command_brings_them(no_weights):
    with pytest.raises(CheckFailed, match="by colour alone") as warning:
        doctor.assist()
    assert ("FOLDER sam2.1-hiera-tiny" in warning.value.mend, warning.value.serious) == (True, False)
    call_command("download_weights", "sam2.1-hiera-tiny")
    assert doctor.assist() == "At hand: SAM 2.1 tiny."


@pytest.mark.parametrize(
    ("clicks", "reason"),
    [
        ([], "Click inside"),
        ([CLICK | {"inside": False}], "Click inside"),
        ([CLICK | {"x": 800}], "Click inside"),
        ([CLICK] * 51, "At most 50"),
    ],
)
def test_clicks_that_mark_nothing_are_refused_and_queue_nothing(project, ask, clicks, reason):
    assert reason in ask(add_mouth(project), clicks=clicks).json()["detail"]
    assert not Job.objects.exists()


@pytest.mark.parametrize("view", [None, [0, 0, 0, 0], [-900, -900, -800, -800], [800, 600, 0, 599]])
@pytest.mark.parametrize("spot", [(0, 0), (799.995, 599.995)])
def test_any_view_and_a_click_at_the_edge_give_an_outline_on_the_image(project, ask, view, spot):
    image = add_mouth(project, shapely.Point(spot).buffer(150))
    answer = ask(image, clicks=[CLICK | dict(zip("xy", spot, strict=True))], view=view).json()
    assert shapely.box(0, 0, 800, 600).covers(from_geojson(answer["geometry"]))


def test_only_those_who_may_draw_on_the_image_have_it_prepared(project, ask, outsider, rater, south):
    image = add_image(project)
    for user in (outsider, rater, add_member(project, "southern", Role.ANNOTATOR, site=south)):
        assert ask(image, "api-assist-prepare", user).status_code == 404


def test_the_window_for_a_view_lies_in_the_picture_and_serves_that_view():
    """Or the view would be prepared again and again."""
    random = np.random.default_rng(0)
    for width, height in np.exp(random.uniform(0, 12, (3000, 2))).astype(int).tolist():
        corner = random.uniform(-0.2, 1.2, 2) * (width, height)
        view = view_of([corner, corner + np.exp(random.uniform(0, 12, 2))], width, height)
        x, y, across, down = window = window_for(view, width, height)
        assert serves(window, view)
        assert shapely.box(0, 0, width, height).covers(shapely.box(x, y, x + across, y + down))


def test_a_patient_is_erased_while_their_image_waits_to_be_prepared(project, ask, lead):
    image = add_image(project)
    ask(image, "api-assist-prepare")
    erase_patient(patient=image.case.patient, typed="P1", actor=lead)
    run_jobs()
    assert (project.patients.count(), Job.objects.get(kind="prepare-assist").status) == (0, "done")
