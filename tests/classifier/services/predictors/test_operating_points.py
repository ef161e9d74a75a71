import csv
import io
import json
from zipfile import ZipFile

import pytest
from django.urls import reverse

from classifier.models import Predictor, Scope
from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import looks_at_locked
from classifier.services.inference.model_files import load_model_file, write_model
from classifier.services.inference.runs import start_run
from classifier.services.predictors.operating_points import adopt_point, cost_at, return_to_planned
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs, with_token


@pytest.fixture
def model(project, lead):
    add_cohort(project, 8)
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["P0", "P1"]), actor=lead)
    return train(project, recipe="texture")


def adopt(model, cost, name="Screening"):
    return adopt_point(predictor=model, name=name, miss_cost=cost, actor=None)


def test_a_cost_tried_on_the_page_is_adopted_once_and_logged(project, model, lead, as_user):
    browser, page = as_user(lead), reverse("experiment", args=[model.pk])
    assert "Adopt as the operating point" not in browser.get(page).text
    assert "Adopt as the operating point" in browser.get(page, {"cost": 3}).text
    for _ in range(2):
        browser.post(reverse("experiment-adopt", args=[model.pk]), {"name": " Screening ", "miss_cost": 3})
    assert [(one.name, one.threshold) for one in model.operating_points.all()] == [("Screening", 0.25)]
    [entry] = project.audit_entries.filter(action="experiment.point_adopted", actor=lead)
    assert entry.detail == {"name": "Screening", "threshold": 0.25, "threshold_before": 0.5}
    # The verdict stays that of the plan, which nobody chose for its results.
    shown = browser.get(page)
    assert shown.context["at_cost"].threshold == 0.5
    assert "0.25 or more is positive, at the operating point “Screening”" in shown.text.replace(
        "0.250", "0.25"
    )


def test_new_calls_and_the_download_are_at_the_adopted_point(project, model):
    def positives():
        run = start_run(predictor=model, scope=Scope.ALL, actor=None)
        run_jobs()
        return [one.call for one in run.findings.all()].count("severe")

    assert positives() == 3
    adopt(model, 100)
    assert positives() == 6
    file = io.BytesIO()
    write_model(predictor=model, target=file, actor=None)
    assert "operating point “Screening”" in ZipFile(file).read("README.md").decode()
    assert json.loads(ZipFile(file).read("model.json"))["plan"]["miss_cost"] == 1
    point = load_model_file(project=project, source=file, actor=None).operating_point()
    assert (point.name, point.threshold) == ("Screening", pytest.approx(1 / 101))
    return_to_planned(predictor=model, actor=None)
    assert positives() == 3


def test_the_locked_test_is_at_the_point_in_force_and_no_later_one_moves_it(project, model, lead, as_user):
    adopt(model, 100)
    evaluate_locked(model, lead)
    run_jobs()
    return_to_planned(predictor=model, actor=None)
    assert model.evaluations.get().headline.model.counts.fp == 1
    sheet = as_user(lead).get(reverse("experiment-scores", args=[model.pk]), {"cost": 2})
    rows = list(csv.DictReader(io.StringIO(sheet.getvalue().decode("utf-8-sig"))))
    thresholds = {(one["cohort"], round(float(one["threshold"]), 4)) for one in rows}
    assert thresholds == {("folds", 0.3333), ("locked", 0.0099)}
    assert [one.threshold for one in looks_at_locked(project).log] == [pytest.approx(1 / 101)]


def test_the_point_of_an_earlier_time_can_be_told(model):
    first, second = adopt(model, 3), adopt(model, 4, "Triage")
    model = Predictor.objects.get(pk=model.pk)
    assert (model.operating_point(), model.operating_point(first.created_at)) == (second, first)
    assert model.operating_point(model.created_at).threshold == model.threshold == 0.5
    assert cost_at(model, second.threshold) == 4


@pytest.mark.parametrize(
    ("name", "cost", "why"), [(" ", 2, "a name"), ("screening", 2, "another threshold"), ("Nil", 0, "0.01")]
)
def test_a_point_needs_a_name_of_its_own_and_a_cost(model, name, cost, why):
    adopt(model, 3)
    with pytest.raises(Refusal, match=why):
        adopt(model, cost, name)


def test_a_program_sees_the_point_in_force_beside_the_planned_threshold(model, lead):
    api, points = with_token(lead), reverse("api-operating-points", args=[model.pk])
    api.post(points, {"name": "Screening", "miss_cost": 3}, content_type="application/json")
    shown = api.get(reverse("api-experiment", args=[model.pk])).json()
    assert (shown["threshold"], shown["operating_point"]["threshold"]) == (0.5, 0.25)
    api.delete(points)
    assert [one["name"] for one in api.get(points).json()] == ["", "Screening", ""]
