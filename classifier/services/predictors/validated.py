"""A model's calls on the cohort of one validation."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from annotations.sheets.text import folded
from classifier.models import Learner, Learnt, Sample, Validation
from classifier.models.stored_plans import HasPlan
from classifier.models.validations import VALIDATED_BASELINES
from classifier.plans.familiarity import deciding_distance, is_familiar
from classifier.services.datasets.outliners import never_tested
from classifier.services.evaluation.calls import Calls, UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.sample_scores import SampleScores, unit_of, units_of
from classifier.services.evaluation.tried import patients_validated
from classifier.services.predictors.provider import Provider


class Scored(NamedTuple):
    score: float
    probabilities: list[float] | None
    colour: float | None
    tissue: float | None
    distance: float | None
    site_distance: float | None


class ValidatedCohort(ScoredCohort):
    """A patient whom the model turns out to have seen after all has no call in it."""

    kind = "validation"

    def __init__(self, validation: Validation, provider: Provider, model: HasPlan) -> None:
        predictor = provider.predictor
        super().__init__(predictor, predictor.operating_point(validation.created_at), validation.dataset)
        self.validation, self.provider, self.model = validation, provider, model
        self.is_locked = validation.locked_patients > 0
        self.maybe_seen = validation.learnt_from == Learnt.UNKNOWN
        self._planned: dict[str, Calls] = {}

    @property
    def key(self) -> str:
        return self.validation.cohort_key

    @property
    def title(self) -> str:
        return self.validation.name

    @property
    def unit(self) -> str:
        return self.validation.dataset.unit

    @cached_property
    def units(self) -> list[str]:
        return units_of(self.validation.dataset)

    @cached_property
    def withdrawn(self) -> set[int]:
        """Those patients' ids. A merge, a shared picture or a later declaration brings them to light."""
        seen = self.provider.seen()
        taught = never_tested(self.predictor.project, [self.validation.dataset])
        return {
            one.case.patient_id
            for one in self._frozen
            if one.case.patient_id in taught
            or (seen and (one.case.patient_id in seen.patients or one.image_id in seen.images))
        }

    @cached_property
    def samples(self) -> dict[int, Sample]:
        return {one.pk: one for one in self._frozen if one.case.patient_id not in self.withdrawn}

    @cached_property
    def scores(self) -> dict[str, SampleScores]:
        """Only a model whose original was trained here has baselines."""
        rows, of_cohort = self._rows, (self.predictor, self.validation.dataset, self.model.plan.aggregation)
        grades = {pk: [row.probabilities] for pk, row in rows.items() if row.probabilities}
        own = {pk: row.score for pk, row in rows.items()}
        found: dict[str, SampleScores] = {
            Learner.MODEL: SampleScores(*of_cohort, self.samples, {1: own}, grades)
        }
        for learner in VALIDATED_BASELINES:
            alone = {pk: getattr(row, learner) for pk, row in rows.items()}
            if alone and None not in alone.values():
                shift = self.model.prior_odds
                found[learner] = SampleScores(*of_cohort, self.samples, {1: alone}, shift=shift)
        return found

    def calls(self, unit: str, threshold: float) -> Calls:
        """An unfamiliar unit that an acceptance covers is not withheld."""
        accepted, found = self.accepted(unit, self.provider.at), dict(self.as_measured(unit, threshold))
        found[Learner.MODEL] = [
            replace(one, familiar=True, accepted=True) if one.key in accepted else one
            for one in found[Learner.MODEL]
        ]
        return found

    def as_measured(self, unit: str, threshold: float) -> Calls:
        """Whatever site has been accepted."""
        even, familiar = self.model.threshold_at(1), self._familiar(unit, "distance")
        found = {
            learner: one.calls(unit, threshold if learner == Learner.MODEL else even)
            for learner, one in self.scores.items()
        }
        spelt = {folded(grade): grade for grade in self.target.scale}
        found[Learner.MODEL] = [
            replace(
                one, familiar=familiar[one.key], grade=one.grade and spelt.get(folded(one.grade), one.grade)
            )
            for one in found[Learner.MODEL]
        ]
        return found

    def by_unit(self, unit: str, learner: Learner = Learner.MODEL) -> dict[Any, UnitCall]:
        """As measured. Empty for a unit that it lacks, as for regions where whole images were scored."""
        if unit not in self._planned:
            self._planned[unit] = self.as_measured(unit, self.point.threshold) if unit in self.units else {}
        return {one.key: one for one in self._planned[unit].get(learner, [])}

    def accepted(self, unit: str, at: datetime | None) -> set[Any]:
        """The unfamiliar units that a lead accepted, and later ones of that site that are like them."""
        acceptances = self.predictor.acceptances.in_force(at).select_related("validation__dataset")
        by_site = {one.site_id: one for one in acceptances}
        alike = self._familiar(unit, "site_distance") if by_site else {}
        return {
            key
            for key, one in (self.by_unit(unit) if by_site else {}).items()
            if one.withheld and (accepted := by_site.get(self.site_id(one)))
            if one.case.pk in accepted.validation.dataset.sites
            or (accepted.created_at <= self.validation.created_at and alike[key] is not False)
        }

    @property
    def threshold_caution(self) -> str:
        point = self.point
        tested = patients_validated(self.predictor, before=point.created_at) if point.is_adopted else set()
        if not (count := len(self.patients & tested)):
            return ""
        return _(
            "The operating point “%(name)s” was adopted after the model had been validated on %(count)d of "
            "these patients. That can flatter these figures, so say so if you report them."
        ) % {"name": point.name, "count": count}

    def distance_of(self, call: UnitCall, unit: str) -> float | None:
        return self._distances(unit, "distance").get(call.key)

    def site_id(self, call: UnitCall) -> int:
        """At the time."""
        return self.validation.dataset.sites[call.case.pk].pk

    def _familiar(self, unit: str, column: str) -> dict[Any, bool | None]:
        return {key: is_familiar(distance) for key, distance in self._distances(unit, column).items()}

    def _distances(self, unit: str, column: str) -> dict[Any, float | None]:
        units, plan = defaultdict(list), self.model.plan
        for pk, row in self._rows.items():
            units[unit_of(self.samples[pk], unit)].append((row.score, getattr(row, column)))
        return {key: deciding_distance(plan, each) for key, each in units.items()}

    @cached_property
    def _frozen(self) -> list[Sample]:
        return list(self.validation.dataset.samples.without_tilings().prefetch_related("case__patient"))

    @cached_property
    def _rows(self) -> dict[int, Scored]:
        rows = self.validation.scores.order_by("sample").values_list("sample", *Scored._fields)
        return {pk: Scored(*row) for pk, *row in rows if pk in self.samples}
