"""Patients who share a picture count as one, from the import to the results."""

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotations.models import DuplicatePair, Fingerprint
from annotations.services.records.duplicates import open_pairs, resolve_pair
from annotations.services.records.shared_pictures import linked_patients
from annotations.storage import forget_local_copy, local_copy
from classifier.models import Experiment, Scope
from classifier.plans.search.stages import Series, Stage
from classifier.plans.splitting.trainings import trainings_of
from classifier.services.datasets import locks
from classifier.services.datasets.examples import TrainingData
from classifier.services.evaluation.held_out import held_out_scores
from classifier.services.evaluation.locked_tests import evaluate_locked
from classifier.services.inference.runs import images_in
from classifier.services.predictors.origins import provider_of
from classifier.services.search.starting import draft_search, make_design, start_search
from classifier.services.search.trials import TrialRunner
from classifier.services.training.experiments import start_experiment
from oralsite.progress import no_progress
from tests.annotations.imaging.pictures import on_glass, saved_again, scene
from tests.classifier.cohort import SIDE, queue, train
from tests.classifier.services.search.test_search import SMALL
from tests.factories import add_image, run_jobs


def picture(number):
    return scene(number, SIDE, SIDE)


def add_pairs(project, count, site_of_copies="North"):
    """Patients A0 and B0 have one picture, mirrored, and so on."""
    for number in range(count):
        diagnosis = project.scale[number % 2]
        add_image(project, patient=f"A{number}", diagnosis=diagnosis, pixels=picture(number))
        mirrored = picture(number)[:, ::-1]
        add_image(project, patient=f"B{number}", diagnosis=diagnosis, site=site_of_copies, pixels=mirrored)


def add_others(project, count, site="North"):
    for number in range(count):
        pixels = picture(100 * len(site) + ord(site[0]) * 20 + number)
        diagnosis = project.scale[number % 2]
        add_image(project, patient=f"{site[0]}{number + 50}", diagnosis=diagnosis, site=site, pixels=pixels)


def names(project, patients):
    return set(project.patients.filter(pk__in=patients).values_list("pseudonym", flat=True))


def assert_apart(data, task):
    sides = [
        {data.samples[row].case.patient.pseudonym.replace("B", "A") for row in rows}
        for rows in (task.train, task.tune, task.test)
    ]
    assert sum(map(len, sides)) == len(set().union(*sides))


def assert_no_leak(experiment):
    data, split = TrainingData(experiment.dataset), experiment.split
    for task in data.tasks(experiment.plan, split, trainings_of(experiment.plan, split.fold_count)):
        assert_apart(data, task)


def settle(project, choice, actor):
    for pair in DuplicatePair.objects.filter(project=project):
        resolve_pair(pair=pair, choice=choice, actor=actor)


@pytest.mark.slow
def test_forty_mirrored_pairs_with_meaningless_labels_score_as_chance(project, lead):
    for number in range(40):
        pixels, diagnosis = scene(number, 64, 64), project.scale[number % 2]
        add_image(project, patient=f"A{number}", diagnosis=diagnosis, pixels=pixels)
        add_image(project, patient=f"B{number}", diagnosis=diagnosis, pixels=pixels[:, ::-1])
    options = {"size": 64, "protocol": "kfold:5", "recipe": "texture"}
    together = train(project, **options)
    assert len(held_out_scores(together, "case")) == 80
    figure = together.headline.model.balanced_accuracy
    assert figure.value < 0.62
    assert figure.low < 0.5

    settle(project, "dismiss", lead)
    assert train(project, **options).headline.model.balanced_accuracy.value > 0.75


def test_every_protocol_and_its_inner_splits_keep_a_pair_together(project):
    add_pairs(project, 8, site_of_copies="South")
    add_others(project, 6)
    add_others(project, 6, "South")
    for protocol in ("kfold:3", "leave-one-out", "holdout:40", "site"):
        experiment = queue(project, protocol=protocol, calibrated=True)
        assert_no_leak(experiment)
        assert experiment.split.places.count() == 28
    # The probe chooses its penalty on inner folds of these.
    assert len(set(TrainingData(experiment.dataset).examples.patients)) == 20


def test_a_search_keeps_a_pair_together_in_its_lock_and_every_trial(project):
    add_pairs(project, 12)
    search = start_search(
        project=project, draft=draft_search(project, make_design(project, "short", **SMALL)), actor=None
    )
    locked = names(project, locks.locked_patients(project))
    assert (
        len(locked)
        == 2 * len({one[1:] for one in locked})
        == search.dataset.samples.filter(locked=True).count()
    )

    runner, tasks = TrialRunner(search, SIDE), []
    runner._outcomes = lambda series, some, progress: tasks.extend(some) or ()
    candidate = search.state().series(Stage.FIRST)[0].candidate._replace(size=SIDE)
    for stage, patients in ((Stage.FIRST, 0), (Stage.SECOND, 0), (Stage.CURVE, 8)):
        list(runner.trials(Series(stage, candidate, patients), [1, 2, 3], no_progress))
    assert len(tasks) == 3 + 6 + 6
    for task in tasks:
        assert_apart(runner.data, task)


def test_reused_folds_that_part_a_pair_keep_their_test_patients_and_train_without_the_copy(project, lead):
    add_pairs(project, 6)
    add_others(project, 6)
    settle(project, "dismiss", lead)
    first = queue(project, protocol="kfold:3")
    with pytest.raises(AssertionError):
        assert_no_leak(first)
    settle(project, "reopen", lead)
    again = start_experiment(project=project, plan=first.plan, split=first.split, actor=None)
    assert_no_leak(again)
    run_jobs()
    assert len(held_out_scores(again, "case")) == 18 > len(held_out_scores(first, "case"))
    assert Experiment.objects.get(pk=first.pk).headline.model.counts.n == len(held_out_scores(first, "case"))


def test_a_pair_is_locked_and_unlocked_together(project, lead, south):
    add_pairs(project, 4, site_of_copies="South")
    for lock, count in (
        (lambda: locks.lock_share(project=project, percent=50, actor=lead), 4),
        (lambda: locks.lock_site(site=south, actor=lead), 8),
        (lambda: locks.lock_patients(project=project, patients=[project.patients.first()], actor=lead), 2),
    ):
        assert lock() == count
        copies = project.patients.filter(site=south)
        assert locks.unlock_patients(project=project, patients=copies, actor=lead) == count
        assert not locks.locked_patients(project)


def test_a_copy_imported_after_the_lock_neither_trains_nor_is_run(project, lead, as_user):
    add_others(project, 6)
    add_image(project, patient="A0", diagnosis="healthy", pixels=picture(0))
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["A0"]), actor=lead)
    copy = add_image(project, patient="B0", diagnosis="healthy", pixels=picture(0)[::-1])
    experiment = train(project)
    assert names(project, provider_of(experiment).seen().patients).isdisjoint({"A0", "B0"})
    assert copy not in images_in(experiment, Scope.ALL)
    assert "Locked patients: 2 of 8" in as_user(lead).get(reverse("locked-patients", args=[project.pk])).text

    settle(project, "dismiss", lead)
    assert names(project, locks.locked_patients(project)) == {"A0"}


@pytest.mark.parametrize("choice", ["dismiss", "exclude-2", "merge-1"])
def test_a_resolved_pair_links_nobody(choice, project, lead):
    add_pairs(project, 1)
    assert [names(project, group) for group in linked_patients(project)] == [{"A0", "B0"}]
    settle(project, choice, lead)
    assert not linked_patients(project)


def test_links_pass_through_a_patient_with_two_pictures_but_not_through_look_alikes(project):
    for patient, number, turn in (
        ("A", 1, 1),
        ("B", 1, 2),
        ("B", 2, 1),
        ("C", 2, 6),
        ("D", 3, 1),
        ("E", 4, 1),
    ):
        slide = on_glass(scene(number) // 2, 60, 480, 360)
        add_image(project, patient=patient, pixels=saved_again(slide, turn, quality=90))
    assert [pair.is_copy for pair in open_pairs(project, None)] == [True, True]
    assert [names(project, group) for group in linked_patients(project)] == [{"A", "B", "C"}]


def test_an_upgrade_finds_the_copy_that_was_lost_among_look_alikes_and_drops_undismissed_false_pairs(project):
    slides = [on_glass(scene(number) // 2, 60, 480, 360) for number in range(6)]
    images = [
        add_image(project, patient=f"P{number}", pixels=pixels)
        for number, pixels in enumerate([*slides, slides[0][::-1]])
    ]
    DuplicatePair.objects.all().delete()
    Fingerprint.objects.update(version=1, waves=bytes(range(256)))
    for image in images[1:6]:
        DuplicatePair.objects.create(project=project, first=image, second=images[6], similarity=0.99)
    DuplicatePair.objects.filter(first=images[1]).update(dismissed=True)
    assert [names(project, group) for group in linked_patients(project)] == [{"P0", "P6"}]
    assert [pair.first for pair in project.duplicate_pairs.filter(is_copy=False)] == [images[1]]
    assert not Fingerprint.objects.outdated()


def test_a_file_that_is_missing_stops_no_import_and_is_compared_once_it_is_back(project, tmp_path):
    stored = local_copy(image := add_image(project, patient="A", pixels=picture(1)))
    away = stored.rename(tmp_path / "away.tif")
    forget_local_copy(image)
    add_image(project, patient="B", pixels=picture(1)[::-1])
    assert not linked_patients(project)
    away.rename(stored)
    assert len(linked_patients(project)) == 1


def test_scores_from_a_fit_that_saw_the_copy_are_taken_back_and_can_return(project, lead, as_user):
    add_pairs(project, 3)
    add_others(project, 4)
    settle(project, "dismiss", lead)
    locks.lock_patients(project=project, patients=locks.patients_named(project, ["A0", "N51"]), actor=lead)
    experiment = train(project, protocol="leave-one-out")
    evaluate_locked(experiment, lead)
    run_jobs()

    def counted():
        now = Experiment.objects.get(pk=experiment.pk)
        on_locked = now.evaluations.get().headline
        return now.headline.model.counts.n, on_locked.model.counts.n, len(held_out_scores(now, "case"))

    assert counted() == (8, 2, 10)
    # As the first release stored them: open, and compared by their fingerprints alone.
    DuplicatePair.objects.update(dismissed=False, is_copy=None)
    call_command("verify")
    # B0 stays, since its copy was locked and no fit saw that.
    assert counted() == (4, 1, 5)
    page = as_user(lead).get(reverse("experiment", args=[experiment.pk])).text
    assert "5 patients are left out of all results" in page
    assert project.audit_entries.filter(action="experiment.rescored").count() == 1

    settle(project, "dismiss", lead)
    assert counted() == (8, 2, 10)


def test_an_experiment_of_which_no_score_is_left_still_opens(project, lead, as_user):
    add_pairs(project, 4)
    settle(project, "dismiss", lead)
    experiment = train(project, protocol="leave-one-out")
    settle(project, "reopen", lead)
    assert not Experiment.objects.get(pk=experiment.pk).headline.model.balanced_accuracy.defined
    for name, pk in (
        ("experiment", experiment.pk),
        ("experiments", project.pk),
        ("api-experiment", experiment.pk),
    ):
        assert as_user(lead).get(reverse(name, args=[pk])).status_code == 200
