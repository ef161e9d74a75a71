"""How a model of several grades did on each of them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.clusters import Clusters
from classifier.metrics.performance import NOTHING_SCORED
from classifier.metrics.proportion import Proportion
from classifier.models import Experiment, Learner, Prediction
from classifier.services.evaluation.performance import tested_on_locked
from classifier.services.evaluation.sample_scores import reference_of, unit_of


@dataclass(frozen=True)
class GradeRow:
    reference: str
    called: list[int]  # how often as each grade
    recall: Estimate


@dataclass(frozen=True)
class ByGrade:
    accuracy: Estimate
    rows: list[GradeRow]


def results_by_grade(experiment: Experiment) -> ByGrade:
    """A unit's grade is the one with the highest mean probability over its samples."""
    grades, unit = experiment.dataset.grades, experiment.unit
    held_out = Prediction.objects.held_out().filter(
        fit__experiment=experiment, fit__learner=Learner.MODEL, sample__locked=tested_on_locked(experiment)
    )
    units = defaultdict(list)
    for one in held_out.select_related("sample__case").defer("evidence"):
        if reference_of(one.sample, unit) in grades:
            units[unit_of(one.sample, unit)].append(one)
    truth = np.array([grades.index(reference_of(each[0].sample, unit)) for each in units.values()])
    called = np.array(
        [np.array([one.probabilities for one in each]).mean(axis=0).argmax() for each in units.values()]
    )
    clusters = Clusters.of([each[0].sample.person for each in units.values()])

    def share_right(among: np.ndarray) -> Estimate:
        return Proportion((truth == called)[among], clusters.among(among)).estimate(if_empty=NOTHING_SCORED)

    rows = [
        GradeRow(
            grade,
            [int((called[truth == one] == other).sum()) for other in range(len(grades))],
            share_right(truth == one),
        )
        for one, grade in enumerate(grades)
    ]
    return ByGrade(share_right(np.ones(len(truth), bool)), rows)
