"""The job that scores the locked patients. It loads torch, in a process of its own."""

from collections.abc import Iterator

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.arrays import Pixels
from classifier.engine.colour import colour_features
from classifier.engine.linear.head import LinearHead
from classifier.engine.linear.regression import fit_probe
from classifier.engine.training import Probabilities
from classifier.models import Evaluation, Experiment, Learner, Prediction, Sample
from classifier.plans.heat import pack
from classifier.services.datasets.examples import TrainingData, source_of
from classifier.services.evaluation.performance import HeldOutCohort
from classifier.services.familiarity.checker import Checker
from classifier.services.training.baselines import site_features
from classifier.services.training.final_fit import final_fit_of
from classifier.services.training.fits import scored_as
from classifier.services.training.loading import load_final_fit
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress


def run_evaluation(job: Job, progress: Progress) -> None:
    evaluation = Evaluation.objects.get(job=job)
    experiment = evaluation.experiment
    # The final refit never changes, so a second look needs no second pass.
    unscored = experiment.dataset.samples.filter(locked=True).exclude(predictions__fit__experiment=experiment)
    samples = list(unscored.select_related("image", "case__patient"))
    predictions = _predictions(experiment, samples, progress) if samples else []
    with transaction.atomic():
        require_running(job)
        Prediction.objects.bulk_create(predictions, batch_size=1000, ignore_conflicts=True)
    units = HeldOutCohort(experiment, locked=True).by_unit()
    Evaluation.objects.filter(job__in=job.while_running()).update(
        results={unit: comparison.as_json() for unit, comparison in units.items()}
    )


def _predictions(experiment: Experiment, samples: list[Sample], progress: Progress) -> list[Prediction]:
    fits = {fit.learner: fit for fit in experiment.fits.filter(fold=None)}
    colours, distances = [], Checker(experiment, progress).distances(samples)

    def pixels() -> Iterator[Pixels]:
        for index, sample in enumerate(samples):
            progress(index / len(samples), _("Scoring the locked patients"))
            read = source_of(sample, experiment.dataset.size).read()
            colours.append(colour_features([read]))
            yield read

    rows = [
        Prediction(
            fit=fits[Learner.MODEL],
            sample=sample,
            **scored_as(experiment.dataset, one.probabilities),
            evidence=pack(one.evidence),
            distance=distance,
        )
        for sample, distance, one in zip(
            samples,
            distances,
            load_final_fit(final_fit_of(experiment), experiment.project_id).explain(pixels()),
            strict=True,
        )
    ]
    colour_head = LinearHead.from_bytes(storage.read_weights(fits[Learner.COLOUR].weights))
    baselines: dict[str, Probabilities] = {Learner.COLOUR: colour_head.probabilities(np.concatenate(colours))}
    if Learner.SITE in fits:
        baselines[Learner.SITE] = _by_site_alone(experiment, samples)
    for learner, probabilities in baselines.items():
        scored = zip(samples, probabilities[:, 1].tolist(), strict=True)
        rows += [Prediction(fit=fits[learner], sample=sample, score=score) for sample, score in scored]
    return rows


def _by_site_alone(experiment: Experiment, locked: list[Sample]) -> Probabilities:
    # Fitted afresh, since its stored weights have no column for a site that was locked whole.
    data = TrainingData(experiment.dataset)
    known, unseen = np.split(site_features([*data.samples, *locked]), [len(data.samples)])
    return fit_probe(known, data.positive).probabilities(unseen)
