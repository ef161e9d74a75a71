import pytest

from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import Kind, looks_at_locked, record_threshold_look
from oralsite.jobs.services import cancel
from tests.classifier.cohort import add_cohort, train
from tests.factories import run_jobs


@pytest.fixture
def locked(project, lead):
    add_cohort(project, patients=6)
    patients = locks.patients_named(project, ["P0", "P1"])
    locks.lock_patients(project=project, patients=patients, actor=lead)
    return [one.pk for one in patients]


def test_only_a_new_threshold_on_scored_locked_patients_is_a_look(project, lead, locked):
    experiment, other = train(project), train(project, seed=1)
    unlocked = project.patients.exclude(pk__in=locked).values_list("pk", flat=True)
    record_threshold_look(experiment, 0.2, locked, lead)
    assert looks_at_locked(project).count == 0

    for one in (experiment, other):
        evaluate_locked(one, lead)
    run_jobs()
    record_threshold_look(experiment, 0.2, unlocked, lead)
    record_threshold_look(experiment, experiment.threshold, locked, lead)
    assert looks_at_locked(project).count == 2

    for threshold in (0.3, 0.1 + 0.2, 0.3):
        record_threshold_look(experiment, threshold, [*unlocked, locked[0]], lead)
    looks = looks_at_locked(project)
    assert [(one.kind, one.threshold, one.by) for one in looks.of(experiment).log] == [
        (Kind.THRESHOLD, 0.3, lead),
        (Kind.TEST, 0.5, lead),
    ]
    assert looks.in_words(experiment) == "3 looks at locked patients in this project, 2 with this model."
    assert project.audit_entries.filter(action="experiment.threshold_tried", actor=lead).count() == 1


def test_a_test_that_was_stopped_before_it_scored_anyone_is_listed_but_is_no_look(project, lead, locked):
    experiment = train(project)
    cancel(evaluate_locked(experiment, lead).job)
    assert [one.count for one in looks_at_locked(project).log] == [0]
    evaluate_locked(experiment, lead)
    run_jobs()
    assert [one.count for one in looks_at_locked(project).log] == [1, 0]
