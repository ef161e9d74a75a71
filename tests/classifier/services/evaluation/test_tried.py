from django.utils import timezone

from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.deletion import delete_predictor
from tests.classifier.cohort import add_cohort, queue, train
from tests.factories import run_jobs


def ids(project, *pseudonyms):
    return [one.pk for one in locks.patients_named(project, pseudonyms)]


def test_a_model_counts_once_it_has_results_and_still_after_it_is_deleted(project, lead):
    add_cohort(project)
    everyone = ids(project, "P0", "P1", "P2", "P3")
    first = train(project)
    between = timezone.now()
    second = queue(project, seed=1)
    assert models_tried(project, everyone) == 1
    run_jobs()
    assert (models_tried(project, everyone), models_tried(project, [])) == (2, 0)

    for one in (first, second):
        delete_predictor(predictor=project.predictors.get(pk=one.pk), actor=lead)
        assert (models_tried(project, everyone), models_tried(project, everyone, before=between)) == (2, 1)


def test_patients_who_only_trained_or_were_locked_and_not_tested_have_tried_no_model(project, lead):
    add_cohort(project, patients=10)
    locked = ids(project, "P0", "P1")
    locks.lock_patients(project=project, patients=project.patients.filter(pk__in=locked), actor=lead)
    experiment = train(project, protocol="holdout:30")
    [tested] = experiment.split.test_patients()
    trained = set(project.patients.values_list("pk", flat=True)) - tested - set(locked)
    assert [models_tried(project, one) for one in (tested, trained, locked)] == [1, 0, 0]

    before = timezone.now()
    evaluate_locked(experiment, lead)
    run_jobs()
    assert (models_tried(project, locked), models_tried(project, locked, before=before)) == (1, 0)
    assert models_tried(project, [*tested, *locked]) == 1
