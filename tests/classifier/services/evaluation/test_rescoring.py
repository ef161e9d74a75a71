"""Results that the first release stored. tests/releases opens real ones."""

import pytest
from scipy.special import expit, logit

from annotations.services.records.erasure import erase_patient
from classifier.metrics import Folds
from classifier.models import Experiment, Learner, LoadedModel, Prediction
from classifier.plans.recipes import Plan
from classifier.services.evaluation.performance import score_experiment
from classifier.upgrade import upgrade_experiments, upgrade_loaded_models
from tests.classifier.cohort import add_cohort, tissue, train
from tests.factories import add_image


@pytest.fixture
def as_released(monkeypatch):
    """Store an experiment's results again, as if no fold had scored anyone."""

    def store(experiment):
        with monkeypatch.context() as patch:
            of = Folds.of
            patch.setattr(Folds, "of", lambda fits: of(None for _ in fits))
            stored = score_experiment(Experiment.objects.get(pk=experiment.pk)).as_json()
        Experiment.objects.update(stored_results=stored | {"version": 1})
        return Experiment.objects.get()

    return store


def test_they_become_what_a_training_gives_today(project, as_released):
    add_cohort(project, patients=8)
    today = train(project, recipe="texture")
    assert as_released(today).results != today.results
    upgrade_experiments()
    assert Experiment.objects.get().stored_results == today.stored_results


def test_with_an_erased_patient_they_keep_their_values_and_widen(project, lead, as_released):
    add_cohort(project, patients=12)
    today = train(project, recipe="texture")
    as_released(today)
    erase_patient(patient=project.patients.get(pseudonym="P0"), typed="P0", actor=lead)
    upgrade_experiments()
    upgraded = Experiment.objects.get()
    ours, theirs = upgraded.headline.model, today.headline.model
    assert (upgraded.stored_results["version"], ours.counts) == (2, theirs.counts)
    assert ours.balanced_accuracy.numbers == pytest.approx(theirs.balanced_accuracy.numbers, abs=0.01)


def test_a_calibrated_one_keeps_its_scores_and_finds_its_positives_again(project, as_released):
    for number in range(12):
        severe = number < 3
        add_image(
            project, patient=f"P{number}", diagnosis=project.scale[severe], pixels=tissue(severe, number)
        )
    experiment = train(project, recipe="texture", protocol="kfold:3", calibrated=True)
    Experiment.objects.update(threshold=0.5)
    scored = Prediction.objects.filter(fit__learner=Learner.MODEL)
    for grade, score in (("severe", 0.4), ("healthy", 0.1)):
        scored.filter(sample__label=grade).update(score=score)
    assert as_released(experiment).headline.model.sensitivity.value == 0
    upgrade_experiments()
    upgraded = Experiment.objects.get()
    assert (upgraded.threshold, upgraded.headline.model.balanced_accuracy.value) == (0.25, 1)
    assert set(scored.values_list("score", flat=True)) == {0.1, 0.4}


def test_a_damaged_one_stays_as_it_was_and_stops_nothing(project, as_released, caplog):
    add_cohort(project)
    stored = as_released(train(project, recipe="texture"))
    stored.fits.filter(learner=Learner.COLOUR).delete()
    upgrade_experiments()
    assert Experiment.objects.get().results == stored.results
    assert "could not be upgraded" in caplog.text


def test_a_loaded_calibrated_model_gets_the_threshold_of_its_raw_calls_once(project):
    LoadedModel.objects.create(
        project=project,
        origin="loaded",
        threshold=0.25,
        scale=project.scale,
        positive=project.positive,
        stored_plan=Plan(calibrated=True, miss_cost=3).as_json(),
        calibration={"slope": 0.5, "offsets": [0, -1]},
        heat_limit=1,
        training_data={},
    )
    for _start in range(2):
        upgrade_loaded_models()
        assert LoadedModel.objects.get().threshold == pytest.approx(expit(0.5 * logit(0.25) - 1))
