"""Each tile's contribution and the suspicious places of a slide: for the team, and for an aided rater."""

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from classifier.models import FamiliarityCheck, Prediction
from classifier.services.evaluation.heat_in_lesions import heat_in_lesions
from classifier.services.inference.runs import start_run
from classifier.services.predictors.origins import provider_of
from raters.models import Aid
from raters.services.closing.close import close_study
from tests.classifier.slide_heat import add_slide_model, heat_of
from tests.classifier.slides import TISSUE, add_slide, add_slides, focus_of, train_slides
from tests.factories import add_region, run_jobs
from tests.frontend.reporting.reports import Report
from tests.raters.studies import S, add_study, assignments_of

TOP = {"x": 64, "y": 96, "size": 32, "contribution": 6, "strength": "for", "tiles": 2}


@pytest.fixture
def slides(project):
    return add_slides(project, 4)


@pytest.fixture
def model(project, slides):
    maps = [heat_of(), heat_of({(3, 2): 6, (3, 3): 4}), heat_of({(1, 1): 0.5}), heat_of({(1, 1): 2})]
    return add_slide_model(project, dict(zip(slides, maps, strict=True)))


def test_the_team_gets_places_and_tiles_of_held_out_slides_only(model, slides, lead, as_user):
    def get(name, slide, **query):
        return as_user(lead).get(reverse(name, args=[model.pk, slides[slide].pk]), query)

    assert get("api-heat-places", 1).json()["places"][0] == TOP
    assert [get("api-heat-places", one).json()["places"][0]["strength"] for one in (0, 2)] == [
        "against",
        "weak",
    ]
    assert get("api-heat-places", 1, **{"class": 1}).json()["places"][0]["contribution"] == 2
    tiles = get("api-heat-tiles", 1).json()
    assert tiles["grid"] == {"x": 0, "y": 0, "size": 32, "rows": 6, "columns": 6}
    assert tiles["runs"][2] == [3, 1, [-2, 6, 4]]

    model.fits.get(learner="model").training_patients.add(slides[1].case.patient)
    assert [get(name, 1).status_code for name in ("api-heat-places", "api-heat-tiles")] == [404, 404]


def test_a_case_is_shown_by_its_highest_slide(project):
    slides = [add_slide(project, "P1", True, mark, case="C1") for mark in range(3)]
    model = add_slide_model(
        project, {one: heat_of(rest=rest) for one, rest in zip(slides, (-1, 3, 0), strict=True)}
    )
    [call] = provider_of(model).cohorts()[0].calls("case", 0.5)["model"]
    assert call.image_id == slides[1].pk


def test_heat_in_lesions_is_counted_by_tile(model, slides):
    add_region(slides[1], (64, 96, 96, 128))
    add_region(slides[3], (32, 32, 64, 64))
    heat = heat_in_lesions(model)
    np.testing.assert_allclose([heat.inside.value, heat.chance.value], [(0.6 + 1) / 2, 1 / 12], rtol=1e-6)


def test_a_rater_gets_them_only_while_the_aid_is_due_and_gives_a_call(project, model, slides, rater, as_user):
    FamiliarityCheck.objects.create(predictor=model, made_at=timezone.now())
    Prediction.objects.filter(sample__image=slides[3]).update(distance=2)
    study, client = add_study(project, rater, model=model, aid=Aid.AFTER), as_user(rater)
    _first, focus, _third, unfamiliar = assignments_of(study, rater)

    def statuses(assignment):
        names = ("api-reading-heat-places", "api-reading-heat-tiles")
        return {client.get(reverse(name, args=[assignment.pk, 0])).status_code for name in names}

    def answer(assignment, aided):
        sent = {"grade": S, "aided": aided}
        queue = client.post(f"/api/assignments/{assignment.pk}/reads/", sent, "application/json").json()[
            "queue"
        ]
        return next((one["aid"] for one in queue if one["id"] == str(assignment.pk)), None)

    assert statuses(focus) == {404}
    aid = answer(focus, aided=False)
    assert statuses(focus) == {200}
    assert client.get(aid["placesUrls"][0]).json()["places"][0] == TOP
    answer(focus, aided=True)
    assert statuses(focus) == {404}

    aid = answer(unfamiliar, aided=False)
    assert (aid["placesUrls"], aid["tileHeatUrls"], statuses(unfamiliar)) == ([], [], {404})
    close_study(study=study, actor=None)
    assert "could step through the most suspicious places" in Report(study).methods


def test_a_trained_model_puts_its_first_place_in_the_focus(project, lead, as_user, small_resnet):
    slides = add_slides(project, 8)
    model = train_slides(project)
    run = start_run(predictor=model, scope="all", actor=None)
    run_jobs()
    for mark, slide in enumerate(slides):
        for page in (
            reverse("experiment-sample", args=[model.pk, model.dataset.samples.get(image=slide).pk]),
            reverse("finding", args=[run.findings.get(image=slide).pk]),
        ):
            [heat] = as_user(lead).get(page).context["config"]["heats"]
            top = as_user(lead).get(heat["placesUrls"][0]).json()["places"][0]
            assert (top["contribution"] > 0) == mark % 2
            assert (top["y"] // 32, top["x"] // 32) in (focus_of(mark) if mark % 2 else TISSUE)


@pytest.mark.parametrize("aid", [Aid.NONE, Aid.ALONGSIDE])
def test_no_route_gives_them_to_a_rater_in_an_unaided_round(project, model, slides, rater, as_user, aid):
    assignment = assignments_of(add_study(project, rater, model=model, aid=aid), rater)[1]
    routes = {
        "api-reading-heat": [assignment.pk, 0],
        "api-study-heat": [assignment.study_case_id, 0, model.pk],
        "api-heat": [model.pk, slides[1].pk],
    }
    get = as_user(rater).get
    assert get(reverse("api-reading-thumbnail", args=[assignment.pk, 0])).status_code == 200
    for name, args in routes.items():
        for form in ("", "-tiles", "-places"):
            assert get(reverse(name + form, args=args)).status_code == 404
