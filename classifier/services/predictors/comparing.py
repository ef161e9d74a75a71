"""Two models on the units that both have called, and the paired difference between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from classifier.metrics import Estimate, Performance
from classifier.models import Learner, Predictor, Unit
from classifier.plans.results import as_best_pair
from classifier.services.evaluation.calls import UnitCall, UnitId, difference_of, performance_of
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.tried import models_tried
from classifier.services.predictors.origins import provider_of, training_of
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Pairing:
    experiment: Predictor
    against: Predictor
    unit: Unit
    locked: bool  # compared on the locked patients
    ours: Performance
    theirs: Performance
    difference: Estimate  # in balanced accuracy, ours less theirs
    unpaired: int  # called by one only, or under different references
    tried: int  # models, on these patients
    withheld: int  # of the pairs, unfamiliar to either. Their calls count.

    @property
    def simultaneous(self) -> Estimate:
        """The verdict rests on this."""
        return as_best_pair(self.difference, self.tried)

    @property
    def both_trained(self) -> bool:
        return bool(training_of(self.experiment) and training_of(self.against))

    @property
    def same_folds(self) -> bool:
        return self.both_trained and self.experiment.experiment.split_id == self.against.experiment.split_id


def pair(experiment: Predictor, against: Predictor) -> Pairing:
    """By case where the two judge different units. Each cohort keeps the threshold that it was fixed at."""
    each = [_cohorts_of(one) for one in (experiment, against)]
    if set(experiment.positive) != set(against.positive):
        if experiment.predicts_risk or against.predicts_risk:
            raise Refusal(
                _(
                    "“%(one)s” and “%(other)s” do not predict the same thing. The Outcome page of a study "
                    "compares how well any models foretell the outcome."
                )
                % {"one": experiment, "other": against}
            )
        raise Refusal(
            _("“%(one)s” and “%(other)s” count different grades as positive. Train a copy of the older one.")
            % {"one": experiment, "other": against}
        )
    unit = Unit(against.unit if experiment.unit == against.unit else Unit.CASE)
    locked = any(cohorts[0].is_locked for cohorts in each)
    ours, theirs = (_with_reference(cohorts, unit, locked) for cohorts in each)
    pairs = [
        (one, other)
        for key, one in ours.items()
        if (other := theirs.get(key)) and (other.truth, other.followed) == (one.truth, one.followed)
    ]
    patients = {one.case.patient_id for one, _other in pairs}
    return Pairing(
        experiment,
        against,
        unit,
        locked,
        performance_of([first for first, _second in pairs]),
        performance_of([second for _first, second in pairs]),
        difference_of(pairs),
        len(ours.keys() | theirs.keys()) - len(pairs),
        max(models_tried(experiment.project, patients, with_risks=experiment.predicts_risk), 2),
        sum(one.withheld or other.withheld for one, other in pairs),
    )


def _cohorts_of(predictor: Predictor) -> list[ScoredCohort]:
    if cohorts := provider_of(predictor).cohorts():
        return cohorts
    raise Refusal(_("“%(name)s” has no results here. Validate it first.") % {"name": predictor})


def _with_reference(cohorts: Sequence[ScoredCohort], unit: str, locked: bool) -> dict[UnitId, UnitCall]:
    """A unit that several cohorts hold keeps its first call."""
    chosen = [one for one in cohorts if one.is_locked == locked and unit in one.units]
    each = (one.calls(unit, one.point.threshold)[Learner.MODEL] for one in reversed(chosen))
    return {call.key: call for calls in each for call in calls if call.is_judged}
