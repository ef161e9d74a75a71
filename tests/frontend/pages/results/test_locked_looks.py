"""A study of locked patients shows no figure at a new threshold without logging the look."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import looks_at_locked
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs
from tests.raters.studies import H, S, closed_study


@pytest.fixture
def model(project, lead):
    add_cohort(project, patients=8)
    patients = locks.patients_named(project, ["P0", "P1", "P2", "P3"])
    locks.lock_patients(project=project, patients=patients, actor=lead)
    model = train(project)
    evaluate_locked(model, lead)
    run_jobs()
    return model


def test_each_door_logs_a_new_cost_once_and_the_report_gives_the_projects_count(
    project, model, lead, rater, as_user, tmp_path
):
    design = {"model": model, "selection": {"locked_by": model.pk}, "threshold": 0.7}
    study, client = closed_study(project, {rater: [H, S, H, S]}, **design), as_user(lead)
    assert looks_at_locked(project).count == 1
    client.get(reverse("results", args=[study.pk]))
    assert [one.threshold for one in looks_at_locked(project).log] == [0.7, 0.5]

    doors = [
        reverse("results", args=[study.pk]),
        reverse("results-case", args=[study.pk, study.cases.first().pk]),
        reverse("results-ratings", args=[study.pk, "csv"]),
        reverse("api-study-statistics", args=[study.pk]),
    ]
    for number, address in enumerate(doors, start=1):
        for cost in (1, 1 + number, 2):
            assert client.get(address, {"cost": cost}).status_code == 200
        assert looks_at_locked(project).count == 2 + number

    report = tmp_path / "report.html"
    call_command("report", project.name, str(study.pk), str(report), "--filters", "cost=9")
    said = "7 looks at locked patients in this project, 7 with this model."
    assert said in report.read_text()
    assert said in client.get(reverse("experiment", args=[model.pk]), {"view": "cohorts"}).text
