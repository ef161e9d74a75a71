"""What colour alone, and the site alone, achieve on an experiment's folds."""

import numpy as np
from django.utils.translation import gettext as _

from classifier.engine.arrays import Features
from classifier.engine.colour import colour_features
from classifier.engine.linear.regression import probe_outcome
from classifier.models import Experiment, Learner, Sample
from classifier.plans.protocols import BySite
from classifier.plans.recipes import Recipe
from classifier.plans.trainings import trainings_of
from classifier.services.datasets.examples import TrainingData
from classifier.services.training.fits import finished_trainings, save_fit
from oralsite.jobs.models import Job
from oralsite.progress import Progress


def fit_baselines(job: Job, experiment: Experiment, progress: Progress) -> None:
    data, split = TrainingData(experiment.dataset), experiment.split
    features = {Learner.COLOUR: _colours(data, progress)}
    sites = site_features(data.samples)
    # A site that was held out whole is unknown to the fit.
    if sites.shape[1] > 1 and not isinstance(experiment.plan.protocol, BySite):
        features[Learner.SITE] = sites

    plan = experiment.plan.with_options(recipe=Recipe.PROBE, calibrated=False)
    for learner, rows in features.items():
        done = finished_trainings(experiment, learner)
        remaining = [one for one in trainings_of(plan, split.fold_count) if one not in done]
        for task, training in data.tasks(plan, split, remaining).items():
            save_fit(job, experiment, data, learner, training, probe_outcome(task, rows, data.positive))


def site_features(samples: list[Sample]) -> Features:
    sites = np.array([sample.site.pk for sample in samples])
    return (sites[:, None] == np.unique(sites)).astype(np.float32)


def _colours(data: TrainingData, progress: Progress) -> Features:
    sources, rows = data.examples.sources, []
    for done, source in enumerate(sources):
        progress(done / len(sources), _("Fitting the colour-only baseline"))
        rows.append(colour_features([source.read()]))
    return np.concatenate(rows)
