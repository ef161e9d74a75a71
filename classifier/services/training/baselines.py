"""What colour alone, the site alone and the amount of tissue alone achieve on an experiment's folds."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.arrays import Features
from classifier.engine.colour import pooled_colour
from classifier.engine.feeding import read_ahead
from classifier.engine.linear.head import LinearHead
from classifier.engine.linear.regression import probe_outcome
from classifier.engine.training import Source
from classifier.models import Experiment, Learner, Sample
from classifier.plans.recipes import Recipe
from classifier.plans.splitting.protocols import BySite
from classifier.plans.splitting.trainings import trainings_of
from classifier.services.datasets.examples import TrainingData, sources_of
from classifier.services.training.fits import finished_trainings, save_fit
from oralsite.jobs.models import Job
from oralsite.progress import Progress


def fit_baselines(job: Job, experiment: Experiment, progress: Progress) -> None:
    data, split = TrainingData(experiment.dataset), experiment.split
    features = {Learner.COLOUR: _colours(data.samples, experiment.dataset.size, progress)}
    sites = site_features(data.samples)
    # A site that was held out whole is unknown to the fit.
    if sites.shape[1] > 1 and not isinstance(experiment.plan.protocol, BySite):
        features[Learner.SITE] = sites
    if experiment.plan.of_slides:
        features[Learner.TISSUE] = tissue_features(data.samples)

    plan = experiment.plan.with_options(recipe=Recipe.PROBE, calibrated=False)
    for learner, rows in features.items():
        done = finished_trainings(experiment, learner)
        remaining = [one for one in trainings_of(plan, split.fold_count) if one not in done]
        for task, training in data.tasks(plan, split, remaining).items():
            save_fit(job, experiment, data, learner, training, probe_outcome(task, rows, data.positive))


def site_features(samples: list[Sample]) -> Features:
    sites = np.array([sample.site.pk for sample in samples])
    return (sites[:, None] == np.unique(sites)).astype(np.float32)


def tissue_features(slides: Sequence[Sample]) -> Features:
    """All tiles span the same microns, so their number is the area."""
    return np.log([[one.tiles or 1] for one in slides], dtype=np.float32)


def final_baselines(experiment: Experiment) -> dict[Learner, LinearHead]:
    """Those whose stored weights fit any new sample."""
    fits = experiment.fits.filter(fold=None, learner__in=(Learner.COLOUR, Learner.TISSUE))
    return {Learner(one.learner): LinearHead.from_bytes(storage.read_weights(one.weights)) for one in fits}


def baseline_scores(
    heads: Mapping[Learner, LinearHead], sample: Sample, colour: Features
) -> dict[Learner, float]:
    features = {Learner.COLOUR: colour, Learner.TISSUE: tissue_features([sample])}
    return {learner: float(head.probabilities(features[learner])[0, 1]) for learner, head in heads.items()}


def _colours(samples: Sequence[Sample], size: int, progress: Progress) -> Features:
    def colour_of(sources: Sequence[Source]) -> Features:
        return pooled_colour([one.read() for one in sources])

    rows: list[Features] = []
    for row in read_ahead(partial(colour_of, sources_of(one, size)) for one in samples):
        progress(len(rows) / len(samples), _("Fitting the colour-only baseline"))
        rows.append(row)
    return np.concatenate(rows)
