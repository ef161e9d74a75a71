from django.db import models
from django.utils.functional import cached_property

from classifier.models.experiments import Experiment
from classifier.plans.results import Comparison
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User
from oralsite.projects.roles import SEE_RESULTS


class Evaluations(ProjectQuerySet["Evaluation"]):
    project_path = "experiment__project"
    roles = SEE_RESULTS


class Evaluation(models.Model):
    """One look at the locked test patients. Each look makes them less of a test, so all are kept."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="evaluations")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="evaluation")
    patients = models.PositiveIntegerField(help_text="How many locked patients it scored.")
    results = models.JSONField(null=True, help_text="Performance by unit, once it has finished.")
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
