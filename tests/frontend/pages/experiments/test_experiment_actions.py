import csv

import pytest
from django.urls import reverse

from classifier.models import Evaluation, Experiment, Lock
from classifier.services.predictors.deletion import disk_use
from classifier.services.predictors.origins import provider_of
from oralsite.jobs.services import cancel
from tests.classifier.cohort import add_cohort, queue, train
from tests.factories import run_jobs

pytestmark = pytest.mark.usefixtures("small_resnet")


@pytest.fixture
def browser(project, lead, as_user):
    add_cohort(project, 8)
    return as_user(lead)


def test_a_cancelled_experiment_resumes(project, browser):
    experiment = queue(project)
    cancel(experiment.job)
    run_jobs()
    assert "was cancelled" in browser.get(reverse("experiment", args=[experiment.pk])).text
    browser.post(reverse("experiment-resume", args=[experiment.pk]))
    run_jobs()
    assert Experiment.objects.get().headline.model.counts.n == 8


def test_pruning_keeps_the_results_and_deleting_removes_them(project, browser):
    experiment = train(project)
    assert disk_use(experiment).folds
    assert "Freed" in browser.post(reverse("experiment-prune", args=[experiment.pk]), follow=True).text
    assert (disk_use(experiment).folds, Experiment.objects.get().stored_results) == (
        0,
        experiment.stored_results,
    )
    browser.post(reverse("experiment-delete", args=[experiment.pk]))
    assert not Experiment.objects.exists()


def test_a_copy_reuses_the_folds_and_pairs_with_its_original(project, browser):
    first = train(project, seed=5)
    new = f"{reverse('experiment-new', args=[project.pk])}?copy={first.pk}"
    browser.post(new, {"preset": "copy", "recipe": "texture", "protocol": "reuse", "folds_of": first.pk})
    run_jobs()
    second = Experiment.objects.first()
    assert (second.split, second.plan.seed, second.plan.recipe) == (first.split, 5, "texture")
    page = browser.get(reverse("experiments-compare", args=[project.pk]), {"id": [first.pk, second.pk]})
    assert "On the same folds" in page.text


def test_another_cost_changes_the_threshold_and_is_marked(project, browser):
    page = browser.get(reverse("experiment", args=[train(project).pk]), {"cost": 2}).text
    assert "A score of 0.333 or more" in page
    assert "Threshold chosen afterwards" in page


def test_a_test_on_locked_patients_is_logged_and_keeps_the_model(project, browser):
    locked = reverse("locked-patients", args=[project.pk])
    browser.post(locked, {"how": "patients", "patients": "P0\nP1"})
    assert Lock.objects.count() == 2
    experiment = train(project)
    browser.post(reverse("experiment-evaluate", args=[experiment.pk]))
    run_jobs()
    assert Evaluation.objects.get().headline.model.counts.n == 2
    assert experiment.name in browser.get(locked).text
    browser.post(reverse("experiment-delete", args=[experiment.pk]))
    assert Experiment.objects.exists()


def test_the_card_and_the_score_sheet_hold_the_locked_patients_once_they_are_tested(project, browser):
    browser.post(reverse("locked-patients", args=[project.pk]), {"how": "patients", "patients": "P0\nP1"})
    experiment = train(project)

    def scores():
        sheet = browser.get(reverse("experiment-scores", args=[experiment.pk]), {"cost": 3}).getvalue()
        return {row["patient"]: row for row in csv.DictReader(sheet.decode("utf-8-sig").splitlines())}

    assert scores().keys() == {f"P{number}" for number in range(2, 8)}
    assert "On the locked patients" not in provider_of(experiment).card()
    browser.post(reverse("experiment-evaluate", args=[experiment.pk]))
    run_jobs()
    assert "## On the locked patients" in provider_of(experiment).card()
    rows = scores()
    assert [rows["P1"][key] for key in ("fold", "reference_positive", "threshold")] == ["locked", "1", "0.5"]
    assert rows["P2"]["threshold"] == "0.25"
    for row in rows.values():
        assert int(row["called_positive"]) == (float(row["score"]) >= float(row["threshold"]))
