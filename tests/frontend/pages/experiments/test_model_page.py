import pytest
from django.urls import reverse

from annotations.models import Sighting
from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import looks_at_locked
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs

HEADINGS = {
    "verdict": "In patients that it never saw",
    "errors": "Cases, errors first",
    "heat": "The surest calls",
    "cohorts": "Results on each cohort",
    "details": "Data and method",
}


@pytest.fixture
def model(project, lead):
    add_cohort(project, 8)
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["P0", "P1"]), actor=lead)
    return train(project, recipe="texture")


@pytest.fixture
def show(model, lead, as_user):
    return lambda **query: as_user(lead).get(reverse("experiment", args=[model.pk]), query)


def test_it_opens_on_the_verdict_and_each_tab_holds_its_own_part(show):
    def parts(**query):
        text = show(**query).text
        return [view for view, heading in HEADINGS.items() if heading in text]

    assert parts() == parts(view="unknown") == ["verdict"]
    assert [parts(view=view) for view in HEADINGS] == [[view] for view in HEADINGS]
    assert parts(truth="positive") == ["errors"]


def test_only_the_tabs_that_show_references_unblind(show):
    Sighting.objects.all().delete()
    for view in ("verdict", "cohorts", "details"):
        show(view=view)
    assert not Sighting.objects.exists()
    show(view="heat")
    assert Sighting.objects.count() == 6


def test_locked_patients_become_a_cohort_with_their_test_and_take_no_other_cost(project, model, lead, show):
    assert show(cohort="locked").status_code == 404
    evaluate_locked(model, lead)
    run_jobs()
    page = show(cohort="locked", cost=3)
    assert (page.context["headline"].model.counts.n, page.context["at_cost"].threshold) == (2, 0.5)
    assert show(cost=3).context["headline"].model.counts.n == 6
    assert looks_at_locked(project).count == 1
