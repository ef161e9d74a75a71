"""Accuracy fold by fold, as the photograph paper reports it in its Tables 3, 4 and 6."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from classifier.metrics import Estimate
from classifier.metrics.clusters import Clusters
from classifier.metrics.performance import NOTHING_SCORED
from classifier.metrics.proportion import Proportion
from classifier.models import Experiment, Learner, Sample, Unit
from classifier.plans.votes import is_positive
from classifier.services.evaluation.calls import UnitId
from classifier.services.evaluation.held_out import held_out_samples
from classifier.services.evaluation.sample_scores import reference_of, unit_of


@dataclass(frozen=True)
class FoldAccuracy:
    trained_on: list[str]  # sites
    tested_on: list[str]
    training: float | None
    tuning: float | None
    samples: Estimate
    units: Estimate  # by the majority of their samples, a tie counting as wrong


def fold_accuracies(experiment: Experiment) -> list[FoldAccuracy]:
    """Of the first realisation."""
    scores, dataset = held_out_samples(experiment, locked=False), experiment.dataset
    tested: dict[int | None, list[tuple[Sample, bool]]] = defaultdict(list)
    for pk, score in scores.realisations[1].items():
        tested[scores.fits[pk].number].append((scores.samples[pk], is_positive(score, experiment.threshold)))
    found = []
    for fit in experiment.fits.filter(learner=Learner.MODEL, realisation=1, fold__in=list(tested)).order_by(
        "fold"
    ):
        calls, trained = tested[fit.fold], set(fit.training_patients.values_list("pk", flat=True))
        votes: dict[tuple[int, UnitId], list[bool]] = defaultdict(list)
        for sample, called in calls:
            if reference := reference_of(sample, dataset.unit):
                votes[sample.person, unit_of(sample, dataset.unit)].append(
                    called == (reference in dataset.positive)
                )
        found.append(
            FoldAccuracy(
                sorted({one.site.name for one in scores.samples.values() if one.case.patient_id in trained}),
                sorted({sample.site.name for sample, _called in calls}),
                fit.training_accuracy,
                fit.tuning_accuracy,
                _share(
                    [
                        (
                            sample.person,
                            called == (reference_of(sample, Unit.SAMPLE) in dataset.positive),
                        )
                        for sample, called in calls
                    ]
                ),
                _share([(patient, fmean(right) > 0.5) for (patient, _unit), right in votes.items()]),
            )
        )
    return found


def _share(right_by_patient: list[tuple[int, bool]]) -> Estimate:
    patients, right = np.array(right_by_patient, dtype=int).reshape(-1, 2).T
    return Proportion(right == 1, Clusters.of(patients)).estimate(if_empty=NOTHING_SCORED)
