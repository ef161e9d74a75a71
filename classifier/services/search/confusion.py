"""Score one trial in memory, by the rules of an experiment. A search has too many to keep predictions."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from classifier.metrics import Counts
from classifier.models import Sample, Search, Trial, Unit
from classifier.plans.search.scores import MISS_COSTS
from classifier.plans.search.stages import Series, Stage
from classifier.plans.votes import threshold_for
from classifier.services.evaluation.sample_scores import reference_of, scores_by_unit, unit_of


def scored_trial(
    search: Search, series: Series, realisation: int, samples: Sequence[Sample], scores: Sequence[float]
) -> Trial:
    """Not saved yet."""
    dataset = search.dataset
    unit = Unit.SAMPLE if series.stage is Stage.FIRST else dataset.unit
    by_unit = scores_by_unit(dataset, search.design.plan.aggregation, samples, scores, unit)
    references = {unit_of(one, unit): grade for one in samples if (grade := reference_of(one, unit))}
    truth = np.array([grade in dataset.positive for grade in references.values()], dtype=bool)
    unit_scores = np.array([by_unit[key] for key in references])
    labels = np.array([sample.label in dataset.positive for sample in samples])
    return Trial(
        search=search,
        stage=series.stage,
        candidate=series.candidate.key,
        patients=series.patients,
        realisation=realisation,
        counts={
            str(cost): astuple(Counts.of(truth, unit_scores >= threshold_for(cost))) for cost in MISS_COSTS
        },
        brier=float(np.mean((np.array(scores) - labels) ** 2)),
    )
