"""Two experiments on the units that both have called, and the paired difference between them."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from classifier.metrics import Estimate, Performance
from classifier.models import Experiment, Unit
from classifier.plans.results import as_best_pair
from classifier.services.evaluation.held_out import HeldOutCall, HeldOutScores, UnitId, unit_of
from classifier.services.evaluation.performance import difference_of, performance_of, tested_on_locked
from classifier.services.evaluation.tried import models_tried
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Pairing:
    experiment: Experiment
    against: Experiment
    unit: Unit
    locked: bool  # compared on the locked patients
    ours: Performance
    theirs: Performance
    difference: Estimate  # in balanced accuracy, ours less theirs
    unpaired: int  # called by one only, or under different references
    tried: int  # models, on these patients

    @property
    def simultaneous(self) -> Estimate:
        """The verdict rests on this."""
        return as_best_pair(self.difference, self.tried)

    @property
    def same_folds(self) -> bool:
        return self.experiment.split_id == self.against.split_id


def pair(experiment: Experiment, against: Experiment) -> Pairing:
    """By case where the two judge different units. Each keeps its own threshold."""
    both = (experiment, against)
    for one in both:
        one.require_finished()
    if set(experiment.dataset.positive) != set(against.dataset.positive):
        raise Refusal(
            _("“%(one)s” and “%(other)s” count different grades as positive. Train a copy of the older one.")
            % {"one": experiment, "other": against}
        )
    unit = Unit(against.unit if experiment.unit == against.unit else Unit.CASE)
    locked = any(tested_on_locked(one) for one in both)
    ours, theirs = (_with_reference(one, unit, locked) for one in both)
    pairs = [
        (one, theirs[key]) for key, one in ours.items() if key in theirs and theirs[key].truth == one.truth
    ]
    return Pairing(
        experiment,
        against,
        unit,
        locked,
        performance_of([first for first, _second in pairs]),
        performance_of([second for _first, second in pairs]),
        difference_of(pairs),
        len(ours.keys() | theirs.keys()) - len(pairs),
        max(models_tried(experiment.project, {one.first_sample.case.patient_id for one, _other in pairs}), 2),
    )


def _with_reference(experiment: Experiment, unit: str, locked: bool) -> dict[UnitId, HeldOutCall]:
    calls = HeldOutScores(experiment, locked=locked).calls(unit)
    return {unit_of(one.first_sample, unit): one for one in calls if one.truth is not None}
