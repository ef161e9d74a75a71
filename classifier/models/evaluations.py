from django.db import models
from django.utils.functional import cached_property

from annotations.models import Patient
from classifier.models.experiments import Experiment
from classifier.models.predictors import Predictor
from classifier.plans.results import Comparison
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS


class Evaluations(ProjectQuerySet["Evaluation"]):
    project_path = "experiment__project"
    roles = SEE_RESULTS


class Evaluation(models.Model):
    """One test on the locked patients. Each look makes them less of a test, so all are kept."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="evaluations")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="evaluation")
    patients = models.PositiveIntegerField(help_text="How many locked patients it scored.")
    results = models.JSONField(null=True, help_text="Performance by unit, once it has finished.")
    logs_thresholds = models.BooleanField(
        default=True, help_text="Every other threshold that was tried on its scores has been logged."
    )
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Evaluations.as_manager()

    class Meta:
        ordering = ["-pk"]

    @cached_property
    def units(self) -> dict[str, Comparison]:
        return {unit: Comparison.from_json(one) for unit, one in (self.results or {}).items()}

    @property
    def headline(self) -> Comparison:
        return self.units[self.experiment.unit]


class ThresholdLooks(ProjectQuerySet["ThresholdLook"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS


class ThresholdLook(models.Model):
    """The first time that a model called locked patients at a threshold, outside a test.

    At the model's own threshold, it was given their images as files.
    """

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="threshold_looks")
    threshold = models.FloatField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ThresholdLooks.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("predictor", "threshold", name="one_look_per_threshold")]


class DeletedModels(ProjectQuerySet["DeletedModel"]):
    roles = SEE_RESULTS


class DeletedModel(models.Model):
    """A model that had held-out results. Deleting the worse ones does not undo choosing the best."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deleted_models")
    predictor = models.ForeignKey(
        Predictor, models.CASCADE, null=True, related_name="+", help_text="Where only validations of it went."
    )
    patients = models.ManyToManyField(Patient, related_name="deleted_models")
    finished_at = models.DateTimeField()

    objects = DeletedModels.as_manager()
