"""A model with weights. Where it has no held-out score for a unit, its earliest validation gives one."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from annotations.models import Image
from classifier.models import Experiment, Learner, Sample, Validation
from classifier.models.stored_plans import HasPlan
from classifier.models.validations import VALIDATED_BASELINES
from classifier.plans.heat import Evidence
from classifier.plans.windows import Window
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.heat_maps import validated_maps
from classifier.services.predictors.provider import Basis, Provider, Source
from classifier.services.predictors.validated import ValidatedCohort
from oralsite.jobs.models import Job

Value = TypeVar("Value")


class Runnable(Provider):
    """Alone, it gives what validations scored. An origin with held-out scores lays its own over those."""

    model: HasPlan

    def trained_as(self) -> Experiment | None:
        """The experiment of this project that it is, or is a copy of. Its patients are then known."""
        return None

    def held_out(self, unit: str) -> dict[Any, Source]:
        """The units that it scored without a validation."""
        return {}

    @cached_property
    def validated(self) -> list[ValidatedCohort]:
        """Earliest first."""
        finished = self.predictor.validations.finished(self.at).select_related("dataset")
        return [self.cohort_of(one) for one in finished]

    def cohort_of(self, validation: Validation) -> ValidatedCohort:
        return ValidatedCohort(validation, self, self.model)

    def cohorts(self) -> list[ScoredCohort]:
        return [*self.validated]

    def sources(self, unit: str) -> dict[Any, Source]:
        return self.held_out(unit) | self._earliest(
            unit, lambda one: dict.fromkeys(one.by_unit(unit), Source(Basis.VALIDATION, one.validation))
        )

    def scores(self, unit: str) -> dict[Any, float]:
        return self._validated_scores(unit, Learner.MODEL)

    def probabilities(self, unit: str) -> dict[Any, list[float]]:
        return self._earliest(unit, lambda one: one.scores[Learner.MODEL].probabilities_by(unit))

    def unfamiliar(self, unit: str, *, at: datetime | None = None) -> set[Any]:
        def withheld(cohort: ValidatedCohort) -> dict[Any, bool]:
            accepted = cohort.accepted(unit, at or self.at)
            return {key: one.withheld and key not in accepted for key, one in cohort.by_unit(unit).items()}

        return {key for key, is_withheld in self._earliest(unit, withheld).items() if is_withheld}

    def baselines(self, unit: str) -> dict[Learner, dict[Any, float]]:
        found = {one: self._validated_scores(unit, one) for one in VALIDATED_BASELINES}
        return {learner: scores for learner, scores in found.items() if scores}

    @property
    def is_tested(self) -> bool:
        return self.predictor.validations.finished(self.at).exists()

    def scorable(self, unit: str) -> set[Any]:
        under_way = Sample.objects.filter(
            dataset__validation__predictor=self.predictor.pk, dataset__validation__job__status__in=Job.ACTIVE
        )
        due = set(under_way.values_list("pk" if unit == "sample" else unit, flat=True)) - {None}
        return due.union(*(one.by_unit(unit) for one in self.validated))

    def heat_maps(self, image: Image, within: Window | None = None) -> list[tuple[Window, Evidence]]:
        # One image is asked for at a time, so the other scores are not loaded.
        holding = list(
            self.predictor.validations.finished(self.at).filter(scores__sample__image=image).distinct()
        )
        if not holding or ((seen := self.seen()) and seen.covers(image)):
            return []
        return validated_maps(holding, image, within)

    @property
    def maps_tiles(self) -> bool:
        return self.model.plan.of_slides

    def why_kept(self) -> str:
        validations = self.predictor.validations
        if validations.filter(job__status__in=Job.ACTIVE).exists():
            return _("This model is being validated. Cancel that first.")
        if validations.filter(locked_patients__gt=0).exists():
            return _("This model was run on locked patients. It stays, so that their log is complete.")
        return ""

    def delete(self) -> None:
        """Its validations' cohorts go too."""
        held = [(one.dataset, one.job) for one in self.predictor.validations.all()]
        self.predictor.delete()
        for dataset, job in held:
            dataset.delete()
            if job:
                job.delete()

    def _validated_scores(self, unit: str, learner: Learner) -> dict[Any, float]:
        calls = self._earliest(unit, lambda one: one.by_unit(unit, learner))
        return {key: call.score for key, call in calls.items()}

    def _earliest(
        self, unit: str, values: Callable[[ValidatedCohort], Mapping[Any, Value]]
    ) -> dict[Any, Value]:
        """Each unit's value from the one validation that its score comes from."""
        if not self.validated:
            return {}
        found: dict[Any, Value] = {}
        taken = set(self.held_out(unit))
        for one in self.validated:
            found |= {
                key: value for key, value in values(one).items() if key not in taken and key is not None
            }
            taken.update(one.by_unit(unit))
        return found
