"""What the number of a unit's regions or samples achieves alone, where the highest of them is its score."""

from collections import defaultdict
from typing import Any

import numpy as np

from classifier.models import Experiment, Unit
from classifier.plans.count_baseline import scores_from_counts
from classifier.plans.votes import Aggregation, with_odds_times


def counted_in(experiment: Experiment, unit: str) -> Unit | None:
    """What a unit's score is the highest of, if it is a highest at all."""
    if unit == (Unit.IMAGE if experiment.plan.of_slides else Unit.SAMPLE):
        return None
    if experiment.plan.aggregation is Aggregation.MAX:
        return Unit.IMAGE if experiment.plan.of_slides else Unit.SAMPLE
    return Unit.REGION if experiment.dataset.graded_regions and unit != Unit.REGION else None


def count_scores(experiment: Experiment, unit: str) -> dict[Any, float]:
    """By the unit's id, on the model's folds. Empty where the count cannot tell units apart."""
    counted = counted_in(experiment, unit)
    if counted is None:
        return {}
    fold_of = dict(experiment.split.places.values_list("patient", "fold"))
    columns = (unit, "pk" if counted == Unit.SAMPLE else counted, "case__patient", "locked")
    rows = experiment.dataset.samples.values_list(*columns, "label" if unit == Unit.REGION else "reference")
    parts, facts = defaultdict(set), {}
    for key, part, patient, locked, grade in rows:
        if key is not None:
            parts[key].add(part)
            facts[key] = (fold_of.get(patient) or 0, bool(grade) and not locked, grade in experiment.positive)
    counts = np.array([len(each) for each in parts.values()])
    folds, learns, truth = np.array(list(facts.values()), dtype=np.intp).reshape(-1, 3).T
    scores = scores_from_counts(counts, truth == 1, folds, learns == 1)
    if scores is None:
        return {}
    return {
        key: with_odds_times(float(one), experiment.prior_odds)
        for key, one in zip(parts, scores, strict=True)
    }
