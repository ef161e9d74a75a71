from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from classifier.models.pairing import HasOutliner
from classifier.models.targets import PredictionTarget
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS


class Origin(models.TextChoices):
    TRAINED = "trained", _("Trained here")
    LOADED = "loaded", _("Loaded from a file")
    IMPORTED = "imported", _("Imported predictions")
    COMBINED = "combined", _("Combination")


FINISHED = (Q(experiment=None) | Q(experiment__job__status=Status.DONE)) & (
    Q(combination=None) | Q(combination__stored_stacks__isnull=False)
)


class Predictors(ProjectQuerySet["Predictor"]):
    roles = SEE_RESULTS

    def finished(self) -> Self:
        return self.filter(FINISHED)

    def of_diagnosis(self) -> Self:
        return self.filter(combination__horizon_years=None)


class Predictor(PredictionTarget, HasOutliner):
    """A model, whatever its origin. Commands and routes call its number `experiment`.

    What only one origin has lies in a subclass; what a predictor gives comes from its `Provider`.
    """

    # Audit entries are searched by the word that users know.
    audit_type = "classifier.experiment"

    project = models.ForeignKey(Project, models.CASCADE, related_name="predictors")
    name = models.CharField(_("name"), max_length=120)
    origin = models.CharField(max_length=20, choices=Origin)
    threshold = models.FloatField(help_text="The least score that is called positive, as planned.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Predictors.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_finished(self) -> bool:
        if self.origin == Origin.COMBINED:
            return self.combination.is_finished
        return self.origin != Origin.TRAINED or self.experiment.job.status == Status.DONE

    @property
    def predicts_risk(self) -> bool:
        """It learnt from follow-up and may rest on the reference, so it is never judged on the diagnosis."""
        return self.origin == Origin.COMBINED and self.combination.horizon_years is not None

    @property
    def fitting_job(self) -> Job | None:
        """None for a model that came finished."""
        if self.origin == Origin.COMBINED:
            return self.combination.development.job
        return self.experiment.job if self.origin == Origin.TRAINED else None

    def operating_point(self, at: datetime | None = None) -> "OperatingPoint":
        """The one that new calls are made at, as that stood `at` a time, or else now."""
        # One that came with its file is as old as the model.
        at = at and max(at, self.created_at)
        adopted = [one for one in self.operating_points.all() if at is None or one.created_at <= at]
        return adopted[0] if adopted else self.planned_point

    @property
    def planned_point(self) -> "OperatingPoint":
        return OperatingPoint(predictor=self, threshold=self.threshold, created_at=self.created_at)


class OperatingPoints(ProjectQuerySet["OperatingPoint"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS


class OperatingPoint(models.Model):
    """A threshold for new calls. The latest is in force, and one without a name is the planned one again."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="operating_points")
    name = models.CharField(_("name"), max_length=80, blank=True)
    threshold = models.FloatField()
    miss_cost = models.FloatField(null=True, help_text="The cost that it follows from, where that is known.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OperatingPoints.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def is_adopted(self) -> bool:
        return bool(self.name)
