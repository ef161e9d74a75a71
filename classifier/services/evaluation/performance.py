"""From held-out predictions to the figures that an experiment reports."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from classifier.metrics import Counts, Estimate, Performance, paired_difference, performance
from classifier.models import Experiment, Learner, Prediction, Unit
from classifier.plans.heat import colour_limit, evidence_for, unpack
from classifier.plans.results import Comparison, Results
from classifier.services.evaluation.held_out import HeldOutCall, HeldOutScores

Key = TypeVar("Key", bound=Hashable)
Calls = Mapping[str, Sequence[HeldOutCall]]  # by learner


class Scores:
    """The held-out scores of a model and its baselines. `threshold` replaces the plan's."""

    def __init__(self, experiment: Experiment, *, locked: bool, threshold: float | None = None) -> None:
        learners = set(experiment.fits.values_list("learner", flat=True))
        self.of = {one: HeldOutScores(experiment, Learner(one), locked=locked) for one in learners}
        self.experiment, self.threshold = experiment, threshold
        self.own = self.calls(experiment.unit)

    def calls(self, unit: str) -> Calls:
        return {learner: one.calls(unit, threshold=self.threshold) for learner, one in self.of.items()}

    def by_unit(self) -> dict[str, Comparison]:
        drawn = self.experiment.dataset.samples.exclude(region=None).exists()
        return {unit: compare(self.calls(unit)) for unit in Unit.values if drawn or unit != Unit.REGION}

    def by_fold(self) -> list[Comparison]:
        folds = _grouped(self.own, lambda call: call.fold)
        return [side_by_side(folds[number]) for number in range(1, self.experiment.split.fold_count + 1)]

    def by_site(self) -> list[tuple[str, Comparison]]:
        sites = _grouped(self.own, lambda call: call.first_sample.case.patient.site.name)
        return [(name, side_by_side(sites[name])) for name in sorted(sites)]

    def by_realisation(self) -> list[Counts]:
        model, unit = self.of[Learner.MODEL], self.experiment.unit
        return [
            counts_of(model.calls(unit, realisation=number, threshold=self.threshold))
            for number in range(1, self.experiment.plan.realisations + 1)
        ]

    def results(self, heat_limit: float) -> Results:
        return Results(self.by_unit(), self.by_fold(), self.by_site(), self.by_realisation(), heat_limit)


def score_experiment(experiment: Experiment, *, locked: bool = False) -> Results:
    maps = Prediction.objects.filter(fit__experiment=experiment).exclude(evidence=None)
    limit = colour_limit(
        evidence_for(unpack(one), experiment.dataset.positive_classes)
        for one in maps.values_list("evidence", flat=True)
        if one
    )
    return Scores(experiment, locked=locked).results(limit)


def results_at(experiment: Experiment, miss_cost: float) -> Results:
    """The same scores, called under another cost of a miss. Nothing is trained, and nothing is stored."""
    plan = experiment.plan.with_options(miss_cost=miss_cost)
    if plan == experiment.plan:
        return experiment.results
    scores = Scores(experiment, locked=tested_on_locked(experiment), threshold=plan.threshold)
    return scores.results(experiment.results.heat_limit)


def tested_on_locked(experiment: Experiment) -> bool:
    """A search's finalist has no folds, so the locked patients give its results."""
    return not experiment.split.fold_count


def compare(calls: Calls) -> Comparison:
    """Every learner has called the same units, in the same order."""
    pairs = list(zip(calls[Learner.MODEL], calls[Learner.COLOUR], strict=True))
    return replace(side_by_side(calls), advantage=difference_of(pairs))


def side_by_side(calls: Calls) -> Comparison:
    found = {learner: performance_of(each) for learner, each in calls.items()}
    return Comparison(found[Learner.MODEL], found[Learner.COLOUR], found.get(Learner.SITE))


def difference_of(pairs: Sequence[tuple[HeldOutCall, HeldOutCall]]) -> Estimate:
    known = [pair for pair in pairs if pair[0].truth is not None]
    return paired_difference(
        truth=[bool(first.truth) for first, _second in known],
        first=[first.called for first, _second in known],
        second=[second.called for _first, second in known],
        patients=[first.first_sample.case.patient_id for first, _second in known],
    )


def performance_of(calls: Sequence[HeldOutCall]) -> Performance:
    known = [call for call in calls if call.truth is not None]
    return performance(
        truth=[bool(call.truth) for call in known],
        called=[call.called for call in known],
        patients=[call.first_sample.case.patient_id for call in known],
        scores=[call.score for call in known],
    )


def counts_of(calls: Sequence[HeldOutCall]) -> Counts:
    known = [(call.truth, call.called) for call in calls if call.truth is not None]
    return Counts.of(*np.array(known, dtype=bool).reshape(-1, 2).T)


def _grouped(calls: Calls, key: Callable[[HeldOutCall], Key]) -> Mapping[Key, Calls]:
    groups: dict[Key, dict[str, list[HeldOutCall]]] = defaultdict(lambda: {learner: [] for learner in calls})
    for learner, each in calls.items():
        for call in each:
            groups[key(call)][learner].append(call)
    return groups
