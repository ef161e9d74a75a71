"""From held-out predictions to the figures that an experiment reports."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from classifier.metrics import Counts, Estimate, Folds, Performance, paired_difference, performance
from classifier.models import Experiment, Learner, Prediction, Unit
from classifier.plans.heat import colour_limit, evidence_for, unpack
from classifier.plans.results import Comparison, Results
from classifier.plans.votes import is_positive
from classifier.services.evaluation.count_baseline import count_scores
from classifier.services.evaluation.held_out import HeldOutCall, HeldOutScores, unit_of

Key = TypeVar("Key", bound=Hashable)
Calls = Mapping[str, Sequence[HeldOutCall]]  # by learner


class Scores:
    """The held-out scores of a model and its baselines. `threshold` replaces the model's own.

    A baseline is always called at equal costs. Its weak scores lie close together, so any other threshold
    would make it give one answer to all, and any model would beat it.
    """

    def __init__(self, experiment: Experiment, *, locked: bool, threshold: float | None = None) -> None:
        learners = set(experiment.fits.values_list("learner", flat=True))
        self.of = {one: HeldOutScores(experiment, Learner(one), locked=locked) for one in learners}
        self.experiment, self.threshold = experiment, experiment.threshold if threshold is None else threshold
        self.own = self.calls(experiment.unit)

    def calls(self, unit: str) -> Calls:
        even = self.experiment.threshold_at(1)
        found = {
            learner: one.calls(unit, threshold=self.threshold if learner == Learner.MODEL else even)
            for learner, one in self.of.items()
        }
        if counted := count_scores(self.experiment, unit):
            scored = ((call, counted[unit_of(call.first_sample, unit)]) for call in found[Learner.MODEL])
            found[Learner.COUNT] = [
                replace(call, score=score, called=is_positive(score, even)) for call, score in scored
            ]
        return found

    def by_unit(self) -> dict[str, Comparison]:
        drawn = self.experiment.dataset.samples.exclude(region=None).exists()
        return {unit: compare(self.calls(unit)) for unit in Unit.values if drawn or unit != Unit.REGION}

    def by_fold(self) -> list[Comparison]:
        folds = _grouped(self.own, lambda call: call.fold)
        return [side_by_side(folds[number]) for number in range(1, self.experiment.split.fold_count + 1)]

    def by_site(self) -> list[tuple[str, Comparison]]:
        sites = _grouped(self.own, lambda call: call.first_sample.site.name)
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
    threshold = experiment.threshold_at(plan.miss_cost)
    scores = Scores(experiment, locked=tested_on_locked(experiment), threshold=threshold)
    return scores.results(experiment.results.heat_limit)


def tested_on_locked(experiment: Experiment) -> bool:
    """A search's finalist has no folds, so the locked patients give its results."""
    return not experiment.split.fold_count


def compare(calls: Calls) -> Comparison:
    """Every learner has called the same units, in the same order."""
    leads = {
        one: difference_of(list(zip(calls[Learner.MODEL], calls[one], strict=True)))
        for one in (Learner.COLOUR, Learner.COUNT)
        if one in calls
    }
    return replace(
        side_by_side(calls), advantage=leads[Learner.COLOUR], advantage_over_count=leads.get(Learner.COUNT)
    )


def side_by_side(calls: Calls) -> Comparison:
    found = {learner: performance_of(each) for learner, each in calls.items()}
    return Comparison(
        found[Learner.MODEL], found[Learner.COLOUR], found.get(Learner.SITE), found.get(Learner.COUNT)
    )


def difference_of(pairs: Sequence[tuple[HeldOutCall, HeldOutCall]]) -> Estimate:
    known = [pair for pair in pairs if pair[0].truth is not None]
    patients = [first.first_sample.person for first, _second in known]
    each = [Folds.of(pair[side].fit for pair in known) for side in (0, 1)]
    return paired_difference(
        truth=[bool(first.truth) for first, _second in known],
        first=[first.called for first, _second in known],
        second=[second.called for _first, second in known],
        patients=patients,
        # Two experiments may have different folds. Those that leave more in doubt count.
        folds=max(each, key=lambda folds: folds.variance_factor(patients)),
    )


def performance_of(calls: Sequence[HeldOutCall]) -> Performance:
    known = [call for call in calls if call.truth is not None]
    return performance(
        truth=[bool(call.truth) for call in known],
        called=[call.called for call in known],
        patients=[call.first_sample.person for call in known],
        scores=[call.score for call in known],
        folds=Folds.of(call.fit for call in known),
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
