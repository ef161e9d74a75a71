from dataclasses import replace

import numpy as np
import pytest

from classifier import storage
from classifier.engine.linear import regression
from classifier.models import Experiment, Lock, Prediction
from classifier.plans.backbones import BACKBONES
from classifier.plans.heat import unpack
from classifier.services.evaluation.held_out import held_out_scores
from classifier.services.training.experiments import resume_experiment
from oralsite.jobs.models import Job, Status
from oralsite.jobs.perform import perform
from oralsite.jobs.services import claim
from tests.classifier.cohort import SIDE, add_cohort, queue, tissue, train
from tests.factories import add_image, add_region, run_jobs


@pytest.fixture
def cohort(project):
    add_cohort(project)
    return project


def test_no_patient_is_on_both_sides_of_a_split(project, monkeypatch):
    add_cohort(project, patients=4, cases_each=2)
    rows_seen, fit_probe = [], regression.fit_probe
    monkeypatch.setattr(
        regression, "fit_probe", lambda x, *rest: rows_seen.append(len(x)) or fit_probe(x, *rest)
    )
    experiment = train(project)

    everyone = set(project.patients.values_list("pk", flat=True))
    for fit, rows in zip(experiment.fits.all(), rows_seen, strict=True):
        trained = set(fit.training_patients.values_list("pk", flat=True))
        tested = set(fit.predictions.values_list("sample__case__patient", flat=True))
        assert tested == everyone - trained
        assert rows == 2 * len(trained)
    assert rows_seen == [4, 4, 8] * 2
    calls = {case: score >= 0.5 for case, score in held_out_scores(experiment, "case").items()}
    assert calls == {case.pk: case.reference == "severe" for case in project.cases.all()}


@pytest.mark.parametrize("role", ["training_patients", "tuning_patients"])
def test_a_fit_that_saw_the_patient_never_speaks_for_the_case(cohort, role):
    experiment = train(cohort)
    prediction = Prediction.objects.filter(fit__learner="model").first()
    getattr(prediction.fit, role).add(prediction.sample.case.patient)
    assert set(held_out_scores(experiment, "case")) == {
        c.pk for c in cohort.cases.exclude(pk=prediction.sample.case_id)
    }


def test_each_heat_map_averages_to_its_own_held_out_score(cohort):
    for prediction in Prediction.objects.filter(fit__experiment=train(cohort), fit__learner="model"):
        log_odds = np.log(prediction.score / (1 - prediction.score))
        assert unpack(prediction.evidence).mean() == pytest.approx(log_odds, abs=0.01)


def test_a_later_experiment_computes_only_what_the_cache_lacks(cohort, settings, tmp_path):
    settings.CACHE_DIR = tmp_path
    first = train(cohort)
    folder = storage.folders(cohort.pk).cache / cohort.images.first().sha256
    next(folder.glob("*.npz")).write_bytes(b"PK\x03\x04 cut short")
    kept = {path: path.stat().st_mtime_ns for path in folder.parent.rglob("*.npz")}

    second = train(cohort)
    assert [path.parent for path, written in kept.items() if path.stat().st_mtime_ns != written] == [folder]
    scores = [list(held_out_scores(one, "case").values()) for one in (first, second)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)


def test_a_corrected_input_size_takes_nothing_from_the_cache(cohort, settings, tmp_path, monkeypatch):
    settings.CACHE_DIR = tmp_path
    for size in (64, 32):
        monkeypatch.setitem(BACKBONES, "resnet18", replace(BACKBONES["resnet18"], input_size=size))
        train(cohort)
    assert len(list(tmp_path.rglob("*.npz"))) == 2 * cohort.images.count()


def test_a_training_that_is_run_again_adds_nothing(cohort):
    experiment = train(cohort)
    Job.objects.update(status=Status.QUEUED)
    run_jobs()
    assert Experiment.objects.finished().get().stored_results == experiment.stored_results
    assert (experiment.fits.count(), Prediction.objects.count()) == (6, 8)


def test_an_attempt_that_was_given_up_writes_nothing(cohort):
    experiment = queue(cohort)
    lost = claim(experiment.job.parts.get().pk)
    Job.objects.update(status=Status.QUEUED)
    perform(lost)
    assert not experiment.fits.exists()


def test_graded_regions_are_judged_one_by_one_and_a_case_by_its_worst(project):
    for mark, patient in enumerate("AB"):
        pixels = np.hstack([tissue(False, mark), tissue(False), tissue(True)])
        image = add_image(project, patient=patient, diagnosis="severe", pixels=pixels)
        for place, grade in enumerate(["healthy", "healthy", "severe"]):
            add_region(
                image, (place * SIDE, 0, (place + 1) * SIDE, SIDE), label=project.labels.get(grade=grade)
            )
    experiment = train(project, samples="regions")

    counts = experiment.headline.model.counts
    assert (counts.tp, counts.tn, counts.n) == (2, 4, 6)
    assert [score >= 0.5 for score in held_out_scores(experiment, "case").values()] == [True, True]
    assert not experiment.results.units["case"].model.specificity.defined


def test_missing_weights_fail_the_job_with_the_cause(cohort, settings, tmp_path):
    settings.WEIGHTS_DIR = str(tmp_path)
    queue(cohort)
    run_jobs()
    assert "not in the weights folder" in Experiment.objects.get().job.error


def test_an_interrupted_experiment_resumes_from_its_finished_folds(cohort, monkeypatch):
    whole = train(cohort)
    fit_probe, fitted = regression.fit_probe, []

    def fail_the_second(features, *rest):
        fitted.append(len(features))
        assert len(fitted) != 2, "power cut"
        return fit_probe(features, *rest)

    monkeypatch.setattr(regression, "fit_probe", fail_the_second)
    experiment = queue(cohort)
    run_jobs()
    assert "power cut" in Job.objects.get(pk=experiment.job_id).error
    first = experiment.fits.get()

    resume_experiment(experiment=experiment, actor=None)
    run_jobs()
    assert experiment.fits.first() == first
    assert len(fitted) == 1 + experiment.fits.count()
    assert Experiment.objects.finished().get(pk=experiment.pk).stored_results == whole.stored_results


def test_locked_patients_neither_train_nor_are_scored(project):
    add_cohort(project, patients=6)
    locked = [Lock.objects.create(patient=patient).patient for patient in project.patients.all()[:2]]
    experiment = train(project)
    assert experiment.dataset.samples.filter(locked=True).count() == 2
    assert not experiment.fits.filter(training_patients__in=locked).exists()
    assert not Prediction.objects.filter(sample__case__patient__in=locked).exists()
    assert experiment.headline.model.counts.n == 4


def test_sites_are_scored_apart_and_beside_a_site_only_baseline(project):
    for number in range(8):
        severe, site = number % 2, "North" if number < 4 else "South"
        diagnosis, pixels = project.scale[severe], tissue(severe, number)
        add_image(project, patient=f"P{number}", site=site, diagnosis=diagnosis, pixels=pixels)
    mixed, crossed = train(project).results, train(project, protocol="site", unit="image").results
    assert [(name, one.model.counts.n) for name, one in mixed.sites] == [("North", 4), ("South", 4)]
    assert mixed.units["case"].site.balanced_accuracy.value == 0.5
    assert crossed.folds == [comparison for _, comparison in crossed.sites]
    assert crossed.units["image"].site is None
