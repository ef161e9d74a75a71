"""A model that was trained here. Its scores come from the folds that held each patient out, first of all."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet, RestrictedError
from django.utils.translation import gettext as _

from annotations.models import Image, Patient
from annotations.services.records.shared_pictures import linked_patients
from classifier.metrics import FoldFit
from classifier.models import Dataset, Experiment, Learner, Prediction, Predictor, Unit, Validation
from classifier.models.fits import FITTED
from classifier.plans.heat import Evidence
from classifier.plans.windows import Window
from classifier.services.datasets.outliners import never_tested
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.evaluation.count_baseline import count_scores
from classifier.services.evaluation.heat_maps import held_out_maps
from classifier.services.evaluation.held_out import held_out_folds, held_out_probabilities, held_out_scores
from classifier.services.evaluation.model_card import model_card
from classifier.services.evaluation.performance import held_out_cohorts
from classifier.services.familiarity.verdicts import unfamiliar_held_out
from classifier.services.predictors.provider import Basis, Seen, Source
from classifier.services.predictors.runnable import Runnable
from classifier.services.training.final_fit import FinalFit, final_fit_of
from oralsite.jobs.models import Job
from oralsite.linking import with_linked
from oralsite.refusal import Refusal


def development_patients(experiment: Experiment) -> QuerySet[Patient]:
    """All but its locked ones. One whom the final fit spared may still have helped to choose its design."""
    final = experiment.fits.filter(learner=Learner.MODEL, fold=None)
    return Patient.objects.filter(
        Q(pk__in=experiment.dataset.samples.filter(locked=False).values("case__patient"))
        | Q(pk__in=final.values("training_patients"))
        | Q(pk__in=final.values("tuning_patients"))
    )


class Trained(Runnable):
    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.model = self.experiment = predictor.experiment

    def trained_as(self) -> Experiment:
        return self.experiment

    def seen(self) -> Seen:
        patients = development_patients(self.experiment)
        images = self.experiment.dataset.samples.filter(case__patient__in=patients)
        project = self.experiment.project
        learnt = with_linked(patients.values_list("pk", flat=True), linked_patients(project))
        return Seen(
            learnt | never_tested(project, self.datasets()),
            frozenset(images.values_list("image", flat=True)),
        )

    def datasets(self) -> list[Dataset]:
        return [self.experiment.dataset]

    def held_out(self, unit: str) -> dict[Any, Source]:
        scored = Prediction.objects.held_out().filter(
            fit__experiment=self.experiment, fit__learner=Learner.MODEL
        )
        rows = scored.values_list("sample" if unit == Unit.SAMPLE else f"sample__{unit}", "fit__fold")
        by_fold, by_test = Source(Basis.FOLD), Source(Basis.LOCKED_TEST)
        return {key: by_fold if fold else by_test for key, fold in rows.distinct() if key is not None}

    def scores(self, unit: str) -> dict[Any, float]:
        return held_out_scores(self.experiment, unit) | super().scores(unit)

    def probabilities(self, unit: str) -> dict[Any, list[float]]:
        return held_out_probabilities(self.experiment, unit) | super().probabilities(unit)

    def unfamiliar(self, unit: str, *, at: datetime | None = None) -> set[Any]:
        return unfamiliar_held_out(self.experiment, unit, at or self.at) | super().unfamiliar(unit, at=at)

    def cohorts(self) -> list[ScoredCohort]:
        return [*held_out_cohorts(self.experiment), *self.validated] if self.experiment.is_finished else []

    def folds(self, unit: str) -> dict[Any, FoldFit]:
        return held_out_folds(self.experiment, unit)

    def baselines(self, unit: str) -> dict[Learner, dict[Any, float]]:
        found: dict[Learner, dict[Any, float]] = {
            one: held_out_scores(self.experiment, unit, one) for one in FITTED if one != Learner.MODEL
        }
        counted = count_scores(self.experiment, unit)
        found[Learner.COUNT] = {key: counted[key] for key in found[Learner.COLOUR] if key in counted}
        for learner, validated in super().baselines(unit).items():
            found[learner] |= validated
        return {learner: scores for learner, scores in found.items() if scores}

    def threshold_at(self, miss_cost: float) -> float:
        return self.experiment.threshold_at(miss_cost)

    @property
    def is_tested(self) -> bool:
        return (
            bool(self.experiment.split.fold_count)
            or self.experiment.evaluations.exists()
            or super().is_tested
        )

    def scorable(self, unit: str) -> set[Any]:
        # Samples, not predictions: locked patients may be tested later.
        own = set(self.experiment.dataset.samples.filter(trains_only=False).values_list(unit, flat=True)) - {
            None
        }
        return own | super().scorable(unit)

    def heat_maps(self, image: Image, within: Window | None = None) -> list[tuple[Window, Evidence]]:
        return held_out_maps(self.experiment, image, within) or super().heat_maps(image, within)

    @property
    def heat_limit(self) -> float:
        return self.experiment.results.heat_limit

    def final_fit(self) -> FinalFit:
        return final_fit_of(self.experiment)

    def card(self) -> str:
        return model_card(self.experiment, self.cohorts())

    def files(self) -> set[str]:
        return set(self.experiment.fits.exclude(weights="").values_list("weights", flat=True))

    def why_kept(self) -> str:
        if self.experiment.job.is_active:
            return _("This experiment is still training. Cancel it first.")
        if self.experiment.searches.exists():
            return _("This experiment is a finalist of a design search, and stays with it.")
        if self.experiment.evaluations.exists():
            return _(
                "This experiment was tested on the locked patients. It stays, so that their log is complete."
            )
        if validation := self._validation_of_a_copy():
            return _(
                "“%(name)s” is a copy of this one, and was validated. This model stays, since it tells which "
                "patients the copy learnt from."
            ) % {"name": validation.predictor}
        return super().why_kept()

    def _validation_of_a_copy(self) -> Validation | None:
        project, sha256 = self.experiment.project_id, self.experiment.dataset.sha256
        twins = Experiment.objects.filter(project=project, dataset__sha256=sha256).finished()
        undeclared = Validation.objects.filter(
            predictor__project=project, predictor__loadedmodel__training_data__sha256=sha256, learnt_from=""
        )
        return None if twins.exclude(pk=self.experiment.pk).exists() else undeclared.first()

    def delete(self) -> None:
        """Its dataset and its folds go too, unless something else uses them."""
        experiment = self.experiment
        # Locked, so that it cannot be resumed meanwhile.
        job = experiment.job = Job.objects.select_for_update().get(pk=experiment.job_id)
        if reason := self.why_kept():
            raise Refusal(reason)
        shared = (experiment.dataset, experiment.split)
        super().delete()
        job.delete()
        for one in shared:
            with suppress(RestrictedError):
                one.delete()
