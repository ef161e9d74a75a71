"""A unit's probability of each grade, from those of its samples."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from classifier.models import Dataset, Experiment, Learner, Prediction, Unit
from classifier.plans.votes import Aggregation
from classifier.services.evaluation.sample_scores import scores_by_unit, unit_of

# The columns of a `ScoredSample`, in any table of samples' scores.
COLUMNS = ("sample", "sample__case", "sample__image", "sample__region", "score", "probabilities")


class ScoredSample(NamedTuple):
    pk: int
    case_id: int
    image_id: int
    region_id: UUID | None
    score: float
    probabilities: list[float] | None


def probabilities_by_unit(
    dataset: Dataset, aggregation: Aggregation, samples: Sequence[Any], unit: str
) -> dict[Any, list[float]]:
    """The mean over its samples. Where its highest region gives its score, over that region's alone."""
    units = defaultdict(list)
    for one in samples:
        if one.probabilities and (key := unit_of(one, unit)) is not None:
            units[key].append(one)
    if dataset.graded_regions and unit in (Unit.CASE, Unit.IMAGE):
        regions = scores_by_unit(dataset, aggregation, samples, [one.score for one in samples], Unit.REGION)
        for key, each in units.items():
            highest = max((one.region_id for one in each), key=regions.__getitem__)
            units[key] = [one for one in each if one.region_id == highest]
    return {key: np.mean([one.probabilities for one in each], axis=0).tolist() for key, each in units.items()}


def held_out_probabilities(experiment: Experiment, unit: str) -> dict[Any, list[float]]:
    """For the units of `held_out_scores`, over all realisations. Empty for a model of two sides."""
    if not experiment.grades:
        return {}
    predictions = Prediction.objects.held_out().filter(fit__experiment=experiment, fit__learner=Learner.MODEL)
    samples = [ScoredSample(*row) for row in predictions.order_by("pk").values_list(*COLUMNS)]
    return probabilities_by_unit(experiment.dataset, experiment.plan.aggregation, samples, unit)
