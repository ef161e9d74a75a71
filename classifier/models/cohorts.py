from django.db import models

from annotations.models import Case
from annotations.models.records import Sex
from classifier.models.datasets import Dataset, Samples
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Site


class DatasetCases(ProjectQuerySet["DatasetCase"]):
    project_path = Samples.project_path
    roles = Samples.roles


class DatasetCase(models.Model):
    """A case's patient as a report describes them. Later edits and merges do not reach it; erasure does."""

    keeps_its_site = True

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="cohort")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    patient_number = models.PositiveIntegerField(help_text="Within the dataset: a patient's cases share one.")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    age = models.PositiveSmallIntegerField(null=True)
    sex = models.CharField(max_length=20, choices=Sex, blank=True)
    recorded_at = models.DateTimeField()

    objects = DatasetCases.as_manager()

    class Meta:
        ordering = ["pk"]
