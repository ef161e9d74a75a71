"""From held-out predictions to the figures that an experiment reports."""

from dataclasses import replace
from functools import cached_property

from django.utils.translation import gettext as _

from classifier.metrics import Counts
from classifier.models import Experiment, Learner, Sample
from classifier.plans.results import Comparison, Results
from classifier.plans.votes import is_positive
from classifier.services.evaluation.calls import Calls, by_site, compare, counts_of, grouped, side_by_side
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.count_baseline import count_scores
from classifier.services.evaluation.heat_maps import heat_limit_of
from classifier.services.evaluation.held_out import held_out_samples
from classifier.services.evaluation.looks import point_on_locked
from classifier.services.evaluation.sample_scores import SampleScores, units_of


class HeldOutCohort(ScoredCohort):
    """The patients of an experiment's folds, or its locked ones.

    A baseline is always called at equal costs. Its weak scores lie close together, so any other threshold
    would make it give one answer to all, and any model would beat it.
    """

    def __init__(self, experiment: Experiment, *, locked: bool) -> None:
        point = point_on_locked(experiment) if locked else experiment.planned_point
        super().__init__(experiment, point, experiment.dataset)
        self.experiment, self.is_locked, self.kind = experiment, locked, "locked" if locked else "folds"
        self.is_main = locked == tested_on_locked(experiment)
        # Costs are tried on the folds where there are any, which spares the locked patients.
        self.takes_costs = self.is_main

    @property
    def title(self) -> str:
        return _("Locked patients") if self.is_locked else _("Held-out patients")

    @cached_property
    def units(self) -> list[str]:
        return units_of(self.experiment.dataset)

    @cached_property
    def scores(self) -> dict[str, SampleScores]:
        learners = {Learner.MODEL, Learner.COLOUR, *self.experiment.fits.values_list("learner", flat=True)}
        return {
            one: held_out_samples(self.experiment, Learner(one), locked=self.is_locked) for one in learners
        }

    def calls(self, unit: str, threshold: float) -> Calls:
        even = self.experiment.threshold_at(1)
        found = {
            learner: one.calls(unit, threshold if learner == Learner.MODEL else even)
            for learner, one in self.scores.items()
        }
        if counted := count_scores(self.experiment, unit):
            found[Learner.COUNT] = [
                replace(call, score=counted[call.key], called=is_positive(counted[call.key], even))
                for call in found[Learner.MODEL]
            ]
        return found

    def holds(self, sample: Sample) -> bool:
        return super().holds(sample) and sample.locked == self.is_locked

    def results(self, threshold: float) -> Results:
        stored = self.experiment.results
        if self.is_main and threshold == self.point.threshold:
            return stored
        return self.worked_out(threshold, stored.heat_limit)

    @cached_property
    def headline(self) -> Comparison:
        """As it was stored, since an erased patient's predictions are gone."""
        test = None if self.is_main else self.experiment.evaluations.exclude(results=None).first()
        return (test or self.experiment).headline

    @cached_property
    def patients(self) -> set[int]:
        if self.is_locked:
            samples = self.experiment.dataset.samples.filter(locked=True)
            return set(samples.values_list("case__patient", flat=True))
        return set(self.experiment.split.places.exclude(fold=None).values_list("patient", flat=True))

    def by_unit(self, threshold: float | None = None) -> dict[str, Comparison]:
        return {unit: compare(self.calls(unit, threshold or self.point.threshold)) for unit in self.units}

    def worked_out(self, threshold: float, heat_limit: float) -> Results:
        own = self.calls(self.unit, threshold)
        folds = grouped(own, lambda call: call.fold)
        numbers = range(1, 0 if self.is_locked else self.experiment.split.fold_count + 1)
        by_fold = [side_by_side(folds[number]) for number in numbers]
        return Results(
            self.by_unit(threshold), by_fold, by_site(own), self._realisations(threshold), heat_limit
        )

    def _realisations(self, threshold: float) -> list[Counts]:
        model = self.scores[Learner.MODEL]
        return [
            counts_of(model.calls(self.unit, threshold, realisation=number))
            for number in range(1, self.experiment.plan.realisations + 1)
        ]


def held_out_cohorts(experiment: Experiment) -> list[HeldOutCohort]:
    """The one that gives its results comes first."""
    main = HeldOutCohort(experiment, locked=tested_on_locked(experiment))
    tested = not main.is_locked and experiment.evaluations.exclude(results=None).exists()
    return [main, HeldOutCohort(experiment, locked=True)] if tested else [main]


def score_experiment(experiment: Experiment, *, locked: bool = False) -> Results:
    cohort = HeldOutCohort(experiment, locked=locked)
    return cohort.worked_out(cohort.point.threshold, heat_limit_of(experiment))


def tested_on_locked(experiment: Experiment) -> bool:
    """A search's finalist has no folds, so the locked patients give its results."""
    return not experiment.split.fold_count
