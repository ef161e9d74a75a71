"""Save what a training gave, with every patient that had a say in it."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from itertools import islice, zip_longest
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.calibration import Calibration
from classifier.engine.training import Evidence, Outcome, Probabilities, Rows
from classifier.models import Experiment, Fit, Learner, Prediction
from classifier.models.targets import PredictionTarget
from classifier.plans.heat import pack
from classifier.plans.splitting.trainings import Training
from classifier.services.datasets.examples import TrainingData
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.refusal import Refusal

ENVIRONMENT_VERSION = 1
SAVED_AT_ONCE = 64  # predictions. A slide's heat map can take a megabyte.
MAPS_IN_MEMORY = 2**24  # bytes
PACKAGES = ("oralsite", "torch", "timm", "scikit-learn", "numpy")


def save_fit(
    job: Job,
    experiment: Experiment,
    data: TrainingData,
    learner: Learner,
    training: Training,
    outcome: Outcome,
    facts: Mapping[str, object] | None = None,
) -> Fit:
    """Whole or not at all, so that a job that runs again can skip the fits that it finds."""
    task, dataset, plan = outcome.task, experiment.dataset, experiment.plan
    threshold = experiment.threshold if learner == Learner.MODEL else plan.threshold

    def accuracy(rows: Rows, probabilities: Probabilities) -> float:
        return float(((dataset.scores(probabilities) >= threshold) == data.positive[rows]).mean())

    calibration = calibration_for(experiment, data, outcome) if learner == Learner.MODEL else None
    if calibration:
        outcome = calibration.applied_to(outcome)

    weights = storage.store_weights(experiment, outcome.weights) if outcome.weights else ""
    with _packed(outcome.evidence) as maps, transaction.atomic():
        require_running(job)
        fit = experiment.fits.create(
            learner=learner,
            fold=training.fold,
            realisation=training.realisation,
            weights=weights,
            training_accuracy=accuracy(task.train, outcome.train),
            tuning_accuracy=accuracy(task.tune, outcome.tune) if len(task.tune) else None,
            calibration=asdict(calibration) if calibration else None,
            stopped=outcome.stopped or "",
            environment=_environment(facts) if facts else None,
        )
        fit.training_patients.add(*data.patients_in(task.train))
        fit.tuning_patients.add(*data.patients_in(task.tune))
        predictions = (
            Prediction(
                fit=fit, sample=data.samples[row], evidence=evidence, **scored_as(dataset, probabilities)
            )
            for row, probabilities, evidence in zip_longest(task.test, outcome.test, maps)
        )
        while some := list(islice(predictions, SAVED_AT_ONCE)):
            Prediction.objects.bulk_create(some)
    return fit


def calibration_for(experiment: Experiment, data: TrainingData, outcome: Outcome) -> Calibration | None:
    """Fitted on the tuning patients, where the plan asks for one."""
    plan, tune = experiment.plan, outcome.task.tune
    if not plan.calibrated:
        return None
    if not len(tune):
        raise Refusal(
            _("A fold has too few patients to calibrate on. Add some, or train without calibration.")
        )
    labels, sides = data.examples.labels[tune], experiment.dataset.positive_classes
    return Calibration.fit(outcome.tune, labels, sides, cut=plan.threshold, threshold=experiment.threshold)


def scored_as(target: PredictionTarget, probabilities: Probabilities) -> dict[str, Any]:
    """The fields of a prediction."""
    each = probabilities.tolist() if len(probabilities) > 2 else None
    return {"score": float(target.scores(probabilities)), "probabilities": each}


def finished_trainings(experiment: Experiment, learner: Learner) -> set[Training]:
    return {
        Training(*one) for one in experiment.fits.filter(learner=learner).values_list("fold", "realisation")
    }


@contextmanager
def _packed(maps: Iterable[Evidence]) -> Iterator[Iterator[bytes]]:
    """Made before the database is locked, since a slide's map takes a reading of all its features."""
    with SpooledTemporaryFile(MAPS_IN_MEMORY, dir=str(settings.DATA_DIR)) as file:
        sizes = [file.write(pack(one)) for one in maps]
        file.seek(0)
        yield map(file.read, sizes)


def _environment(facts: Mapping[str, object]) -> dict[str, Any]:
    return {"version": ENVIRONMENT_VERSION, **facts, "packages": _packages()}


@cache
def _packages() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
