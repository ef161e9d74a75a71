"""The job that scores the locked patients. It loads torch, in a process of its own."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.engine.linear.regression import fit_probe
from classifier.engine.training import Probabilities
from classifier.models import Evaluation, Experiment, Learner, Prediction, Sample
from classifier.plans.heat import pack
from classifier.services.datasets.examples import TrainingData, slides_in
from classifier.services.evaluation.performance import HeldOutCohort
from classifier.services.familiarity.checker import Checker
from classifier.services.features.embedding_jobs import queue_embedding
from classifier.services.training.baselines import baseline_scores, final_baselines, site_features
from classifier.services.training.explaining import Explainer
from classifier.services.training.final_fit import final_fit_of
from classifier.services.training.fits import SAVED_AT_ONCE, scored_as
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress


def run_evaluation(job: Job, progress: Progress) -> None:
    evaluation = Evaluation.objects.get(job=job)
    experiment = evaluation.experiment
    # The final refit never changes, so a second look needs no second pass.
    unscored = experiment.dataset.samples.filter(locked=True).exclude(predictions__fit__experiment=experiment)
    if samples := list(unscored.select_related("image", "case__patient")):
        queue_embedding(job, experiment.plan, slides_in(samples))
        # All are saved or none, and until then the heat maps wait on disk.
        with TemporaryFile(dir=settings.DATA_DIR) as maps:
            scored = [
                (row, maps.write(evidence)) for row, evidence in _predictions(experiment, samples, progress)
            ]
            maps.seek(0)
            with transaction.atomic():
                require_running(job)
                for first in range(0, len(scored), SAVED_AT_ONCE):
                    some = scored[first : first + SAVED_AT_ONCE]
                    rows = [Prediction(**row, evidence=maps.read(size) or None) for row, size in some]
                    Prediction.objects.bulk_create(rows, ignore_conflicts=True)
    units = HeldOutCohort(experiment, locked=True).by_unit()
    Evaluation.objects.filter(job__in=job.while_running()).update(
        results={unit: comparison.as_json() for unit, comparison in units.items()}
    )


def _predictions(
    experiment: Experiment, samples: list[Sample], progress: Progress
) -> Iterator[tuple[dict[str, Any], bytes]]:
    """The fields of each, and its heat map if it has one."""
    fits, heads = {fit.learner: fit for fit in experiment.fits.filter(fold=None)}, final_baselines(experiment)
    distances, message = Checker(experiment, progress).distances(samples), _("Scoring the locked patients")
    explainer = Explainer(final_fit_of(experiment), experiment.project_id)
    found = explainer.explain(
        map(explainer.frozen, samples), lambda done: progress(done / len(samples), message)
    )
    for sample, distance, (one, colour) in zip(samples, distances, found, strict=True):
        own = {"fit": fits[Learner.MODEL], "sample": sample, "distance": distance}
        yield own | scored_as(experiment.dataset, one.probabilities), pack(one.evidence)
        for learner, score in baseline_scores(heads, sample, colour).items():
            yield {"fit": fits[learner], "sample": sample, "score": score}, b""
    if Learner.SITE in fits:
        for sample, score in zip(samples, _by_site_alone(experiment, samples)[:, 1].tolist(), strict=True):
            yield {"fit": fits[Learner.SITE], "sample": sample, "score": score}, b""


def _by_site_alone(experiment: Experiment, locked: list[Sample]) -> Probabilities:
    # Fitted afresh, since its stored weights have no column for a site that was locked whole.
    data = TrainingData(experiment.dataset)
    known, unseen = np.split(site_features([*data.samples, *locked]), [len(data.samples)])
    return fit_probe(known, data.positive).probabilities(unseen)
