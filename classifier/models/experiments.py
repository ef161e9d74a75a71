from statistics import fmean
from typing import Any, Self

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from classifier.models.datasets import Dataset
from classifier.models.predictors import Origin, Predictor
from classifier.models.splits import Split
from classifier.models.stored_plans import HasPlan
from classifier.plans.recipes import Plan
from classifier.plans.results import Comparison, Results
from classifier.plans.votes import calibrated_threshold
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.roles import SEE_RESULTS
from oralsite.refusal import Refusal


class Experiments(ProjectQuerySet["Experiment"]):
    roles = SEE_RESULTS

    def finished(self) -> Self:
        return self.filter(job__status=Status.DONE)


class Experiment(Predictor, HasPlan):
    """A model that is trained here, on a frozen dataset."""

    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="experiments")
    split = models.ForeignKey(Split, models.RESTRICT, related_name="experiments")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="experiment")
    stored_results = models.JSONField(null=True, help_text="Held-out performance, once it has finished.")

    objects = Experiments.as_manager()  # type: ignore[misc]

    @staticmethod
    def fields_from(plan: Plan, dataset: Dataset) -> dict[str, Any]:
        """All that follows from a plan and its dataset."""
        stated = {
            "origin": Origin.TRAINED,
            "threshold": Experiment.threshold_of(plan, dataset),
            **dataset.target,
        }
        return stated | {"project": dataset.project, "dataset": dataset, "stored_plan": plan.as_json()}

    @staticmethod
    def threshold_of(plan: Plan, dataset: Dataset) -> float:
        """Fixed before any training, so that all its fits share it."""
        labels = (
            dataset.samples.filter(locked=False).values_list("label", flat=True) if plan.calibrated else []
        )
        positive = [label in dataset.positive for label in labels]
        if len(set(positive)) < 2:
            return plan.threshold
        weighed_alike = [False, True] if plan.is_ordinal else dataset.positive_classes
        return calibrated_threshold(plan.threshold, fmean(positive), weighed_alike)

    @property
    def is_finished(self) -> bool:
        return self.job.status == Status.DONE

    @cached_property
    def results(self) -> Results:
        if self.stored_results is None:
            raise Refusal(_("Experiment %(number)d has not finished training.") % {"number": self.pk})
        return Results.from_json(self.stored_results)

    @cached_property
    def environment(self) -> dict[str, Any] | None:
        """Device, versions and initial weights of the final refit. Each fit keeps its own."""
        return self.fits.filter(learner="model", fold=None).values_list("environment", flat=True).first()

    def require_finished(self) -> None:
        if not self.is_finished:
            state = {"number": self.pk, "state": self.job.get_status_display()}
            raise Refusal(_("Experiment %(number)d has no finished model. Its state: %(state)s.") % state)

    @property
    def headline(self) -> Comparison:
        return self.results.units[self.unit]
