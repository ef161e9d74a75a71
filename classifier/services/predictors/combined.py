"""A combination of other models and of fields. Its folds score its own cases, and validations the others."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from classifier.metrics import FoldFit
from classifier.models import Dataset, Learner, Predictor
from classifier.plans.votes import odds, threshold_for, with_odds_times
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.combined_cohort import CombinedCalls, learnt_by
from classifier.services.predictors.provider import Basis, Provider, Seen, Source
from oralsite.jobs.models import Job


class Combined(Provider):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.combination = predictor.combination

    @cached_property
    def tested(self) -> list[CombinedCalls]:
        """Its folds, then its validations, the earliest first."""
        stored = self.combination.cohorts.finished().order_by("finished_at", "pk")
        if self.at:
            stored = stored.exclude(is_validation=True, finished_at__gt=self.at)
        return [CombinedCalls(self.combination, one) for one in stored]

    def cohorts(self) -> list[ScoredCohort]:
        return [*self.tested]

    def first_calls(self, unit: str) -> dict[Any, tuple[CombinedCalls, UnitCall]]:
        """Each unit's call from the earliest cohort that holds it."""
        return {
            call.key: (cohort, call)
            for cohort in reversed(self.tested)
            for call in cohort.calls(unit, cohort.point.threshold)[Learner.MODEL]
        }

    def validated_at(self) -> list[datetime]:
        return [at for one in self.tested if one.stored.is_validation and (at := one.stored.finished_at)]

    def seen(self) -> Seen | None:
        if self.combination.development.maybe_seen:
            return None
        return Seen(learnt_by(self.combination), frozenset())

    def datasets(self) -> list[Dataset]:
        return list(Dataset.objects.filter(experiments__combined_in__combination=self.combination).distinct())

    def scores(self, unit: str) -> dict[Any, float]:
        return {key: call.score for key, (_cohort, call) in self.first_calls(unit).items()}

    def sources(self, unit: str) -> dict[Any, Source]:
        return {
            key: Source(Basis.FOLD if call.fit else Basis.COHORT)
            for key, (_cohort, call) in self.first_calls(unit).items()
        }

    def folds(self, unit: str) -> dict[Any, FoldFit]:
        """A study may hold only a few cases of each fold, so it ranks them together."""
        fits = {key: call.fit for key, (_cohort, call) in self.first_calls(unit).items()}
        return {key: replace(fit, comparable=True) for key, fit in fits.items() if fit}

    def threshold_at(self, miss_cost: float) -> float:
        """Its scores are calibrated, so as in a calibrated training, equal costs lie at the prevalence."""
        return with_odds_times(threshold_for(miss_cost), odds(self.combination.threshold))

    @property
    def is_tested(self) -> bool:
        return self.combination.is_finished

    def why_kept(self) -> str:
        cohorts = self.combination.cohorts
        if cohorts.filter(job__status__in=Job.ACTIVE).exists():
            return _("This model is still being fitted or validated. Cancel that first.")
        if cohorts.filter(locked_patients__gt=0).exists():
            return _("This model was run on locked patients. It stays, so that their log is complete.")
        return ""

    def delete(self) -> None:
        jobs = list(self.combination.cohorts.values_list("job", flat=True))
        super().delete()
        Job.objects.filter(pk__in=jobs).delete()
