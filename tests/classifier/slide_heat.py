"""A model of slides whose heat maps are given."""

import numpy as np

from classifier.models import Experiment, Learner, Prediction, Sample
from classifier.plans.heat import pack
from classifier.plans.tiling import Tiling
from classifier.services.datasets.cohort import freeze_cohort
from classifier.services.evaluation.performance import score_experiment
from tests.classifier.cohort import SIDE
from tests.classifier.slides import GRID, TISSUE
from tests.raters.studies import add_model


def heat_of(hot=None, rest=-2.0):
    """Over a slide of `add_slide`. `hot` holds contributions by row and column."""
    evidence = np.full((GRID, GRID), np.nan, np.float32)
    for place, value in (dict.fromkeys(TISSUE, rest) | (hot or {})).items():
        evidence[place] = value
    return evidence


def add_slide_model(project, maps, *, side=SIDE, **more):
    """`maps` holds the evidence of each image. A slide's score follows its highest tile."""
    model = add_model(project, {}, kind="slides", **more)
    stated = Experiment.fields_from(model.plan.with_options(recipe="slide"), model.dataset)
    Experiment.objects.filter(pk=model.pk).update(stored_plan=stated["stored_plan"])
    fit, colour = model.fits.get(), model.fits.create(learner=Learner.COLOUR, fold=1)
    for image, evidence in maps.items():
        tiling, case = Tiling(side, ~np.isnan(evidence)), image.case
        sample = Sample.objects.create(
            dataset=model.dataset,
            case=case,
            image=image,
            stored_tiling=tiling.to_bytes(),
            label=case.reference,
            reference=case.reference,
            reference_version=1,
            **vars(tiling.window),
        )
        score = 1 / (1 + np.exp(-np.nanmax(evidence)))
        Prediction.objects.create(fit=fit, sample=sample, score=score, evidence=pack(evidence))
        Prediction.objects.create(fit=colour, sample=sample, score=0.5)
    freeze_cohort(model.dataset)
    results = score_experiment(Experiment.objects.get(pk=model.pk))
    Experiment.objects.filter(pk=model.pk).update(stored_results=results.as_json())
    return Experiment.objects.get(pk=model.pk)
