from typing import Any, Self

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from classifier.models.datasets import Dataset
from classifier.models.splits import Split
from classifier.plans.recipes import Plan
from classifier.plans.results import Comparison, Results
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS
from oralsite.refusal import Refusal


class Experiments(ProjectQuerySet["Experiment"]):
    roles = SEE_RESULTS

    def finished(self) -> Self:
        return self.filter(job__status=Status.DONE)


class Experiment(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="experiments")
    name = models.CharField(_("name"), max_length=120)
    plan = models.JSONField(help_text="Every choice that defines it.")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="experiments")
    split = models.ForeignKey(Split, models.RESTRICT, related_name="experiments")
    job = models.OneToOneField(Job, models.RESTRICT, related_name="experiment")
    results = models.JSONField(null=True, help_text="Held-out performance, once it has finished.")
    card = models.TextField(blank=True, help_text="Of a model that was trained elsewhere.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Experiments.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def choices(self) -> Plan:
        return Plan.from_json(self.plan)

    @property
    def is_finished(self) -> bool:
        return self.job.status == Status.DONE

    @cached_property
    def findings(self) -> Results:
        if self.results is None:
            raise Refusal(_("Experiment %(number)d has not finished training.") % {"number": self.pk})
        return Results.from_json(self.results)

    @cached_property
    def environment(self) -> dict[str, Any] | None:
        """Device, versions and initial weights of the final refit. Each fit keeps its own."""
        return self.fits.filter(learner="model", fold=None).values_list("environment", flat=True).first()

    def require_finished(self) -> None:
        if not self.is_finished:
            state = {"number": self.pk, "state": self.job.get_status_display().lower()}
            raise Refusal(_("Experiment %(number)d has no finished model (%(state)s).") % state)

    @property
    def headline(self) -> Comparison:
        return self.findings.units[self.dataset.unit]
