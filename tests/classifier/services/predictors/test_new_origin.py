"""A model of another origin needs a row and a provider, and no dataset, split or job."""

import pytest
from django.urls import reverse

from classifier.models import Origin, Predictor
from classifier.services.predictors.origins import PROVIDERS
from classifier.services.predictors.provider import Provider
from raters.models import Comparison
from tests.raters.studies import H, S, add_cases, closed_study


@pytest.fixture
def scores_only(project, monkeypatch):
    cases = add_cases(project, S, S, H, H)

    class FromSheet(Provider):
        def scores(self, unit):
            return dict(zip((case.pk for case in cases), (0.9, 0.5, 0.2, 0.1), strict=True))

    monkeypatch.setitem(PROVIDERS, Origin.LOADED, FromSheet)
    return Predictor.objects.create(
        project=project,
        name="Vendor",
        origin=Origin.LOADED,
        threshold=0.7,
        unit="case",
        scale=project.scale,
        positive=project.positive,
    )


def test_it_enters_a_study_its_dashboard_and_its_report(project, scores_only, rater, other, lead, as_user):
    reads = {rater: [S, S, H, H], other: [S, H, H, S]}
    study = closed_study(project, reads, model=scores_only, comparison=Comparison.MODEL)
    browser = as_user(lead)
    found = browser.get(f"/api/studies/{study.pk}/statistics/").json()["raters"]["Vendor"]
    assert (study.threshold, found["sensitivity"]["value"], found["specificity"]["value"]) == (0.7, 0.5, 1)
    assert "Vendor" in browser.get(reverse("results", args=[study.pk])).text
    report = browser.get(f"/api/studies/{study.pk}/report.html").getvalue().decode()
    assert "“Vendor” was not trained here" in report
    assert "Where its predictions came from is not recorded (n = 4)" in report
    assert "Every prediction came from a fit" not in report


def test_it_is_listed_and_described_but_cannot_be_run(project, scores_only, lead, as_user):
    browser = as_user(lead)
    assert "Vendor" in browser.get(reverse("experiments", args=[project.pk])).text
    assert "Use this model" not in browser.get(reverse("experiment", args=[scores_only.pk])).text
    described = browser.get(reverse("api-experiment", args=[scores_only.pk])).json()
    assert (described["status"], described["plan"], described["dataset"]["sha256"]) == ("done", None, None)
    url = reverse("api-runs", args=[scores_only.pk])
    assert "has no weights" in browser.post(url, {"scope": "all"}, content_type="application/json").text
