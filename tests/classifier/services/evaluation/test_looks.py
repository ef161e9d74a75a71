from functools import partial

import pytest
from django.core.management import call_command
from django.urls import reverse

from classifier.services.datasets import locks
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.evaluation.looks import Kind, looks_at_locked, record_threshold_look
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.deletion import why_kept
from oralsite.jobs.services import cancel
from tests.annotations.imaging.pictures import posed, scene
from tests.classifier.cohort import add_cohort, train
from tests.classifier.services.search.test_search import finished, queue
from tests.factories import add_image, run_jobs, with_token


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
    assert project.audit_entries.filter(action="locked.looked_at", actor=lead).count() == 1


def test_a_test_that_was_stopped_before_it_scored_anyone_is_listed_but_is_no_look(project, lead, locked):
    experiment = train(project)
    cancel(evaluate_locked(experiment, lead).job)
    assert [one.count for one in looks_at_locked(project).log] == [0]
    evaluate_locked(experiment, lead)
    run_jobs()
    assert [one.count for one in looks_at_locked(project).log] == [1, 0]


def test_a_stale_page_repeats_no_test_and_a_program_can_ask_for_the_same(project, lead, locked, as_user):
    experiment, client, api = train(project), as_user(lead), with_token(lead)
    press = partial(client.post, reverse("experiment-evaluate", args=[experiment.pk]), follow=True)
    press()
    assert "is being tested on the locked patients already" in press().text
    run_jobs()
    assert "it was not tested again" in press().text
    route = reverse("api-evaluate", args=[experiment.pk])
    assert api.post(route, {"known_tests": 0}).status_code == 400
    assert looks_at_locked(project).count == 1

    for sent in ({"known_tests": 1}, {}):
        assert api.post(route, sent).status_code == 201
        run_jobs()
    assert looks_at_locked(project).count == 3


def test_costs_on_an_experiment_with_folds_spare_the_locked_patients(project, lead, locked, as_user):
    experiment = train(project)
    evaluate_locked(experiment, lead)
    run_jobs()
    asked = {"cost": 99, "cohort": "locked", "view": "errors"}
    page = as_user(lead).get(reverse("experiment", args=[experiment.pk]), asked)
    assert {call.case.patient_id for call in page.context["page"]} == set(locked)
    assert all(call.called == (call.score >= 0.5) for call in page.context["page"])
    assert looks_at_locked(project).count == 1


@pytest.mark.slow
def test_each_new_cost_on_a_finalist_counts_once_at_every_door_and_on_every_page(project, lead, as_user):
    add_cohort(project, patients=16)
    search = finished(queue(project))
    finalist, client = search.finalists.first(), as_user(lead)
    sample = finalist.dataset.samples.filter(locked=True).first()
    doors = [
        (reverse("experiment", args=[finalist.pk]), "cost"),
        (reverse("experiment-scores", args=[finalist.pk]), "cost"),
        (reverse("experiment-sample", args=[finalist.pk, sample.pk]), "cost"),
        (reverse("api-experiment-results", args=[finalist.pk]), "miss_cost"),
    ]
    for number, (address, name) in enumerate(doors, start=1):
        for cost in (1, 1 + number, 1 + number, 2):
            assert client.get(address, {name: cost}).status_code == 200
        assert looks_at_locked(project).count == 2 + number

    for name, pk in (("experiment", finalist.pk), ("locked-patients", project.pk), ("search", search.pk)):
        assert "6 looks at locked patients in this project" in client.get(reverse(name, args=[pk])).text
    listed = client.get(reverse("api-locked-looks", args=[project.pk])).json()
    assert (listed["count"], [one["kind"] for one in listed["log"]]) == (6, ["threshold"] * 4 + ["test"] * 2)
    tested = locks.locked_patients(project)
    assert models_tried(project, tested) == 2
    assert models_tried(project, set(project.patients.values_list("pk", flat=True)) - tested) == 0


@pytest.mark.slow
def test_realisations_that_were_chosen_on_the_locked_patients_each_count(project):
    add_cohort(project, patients=16)
    finished(queue(project, select_on_test=True))
    assert looks_at_locked(project).count == 2 * 3 + 2
    assert models_tried(project, locks.locked_patients(project)) == 2 * 3


def test_scoring_a_locked_patients_picture_as_a_file_is_one_look(project, lead, tmp_path):
    add_cohort(project)
    add_image(project, patient="L", diagnosis="severe", pixels=scene(1, 64, 64))
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["L"]), actor=lead)
    experiment = train(project)
    (folder := tmp_path / "files").mkdir()
    for seed, looks in ((2, []), (1, [Kind.FILES]), (1, [Kind.FILES])):
        posed(scene(seed, 64, 64), 2).save(folder / "new.jpg")
        call_command("predict", project.name, str(experiment.pk), str(folder))
        assert [one.kind for one in looks_at_locked(project).log] == looks
    assert "log is complete" in why_kept(experiment)
