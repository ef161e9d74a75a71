from typing import Self

from django.db import models

from annotations.models import Case, Image, Region
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Site
from oralsite.projects.roles import SEE_RESULTS
from raters.models.studies import Study


class StudyCases(ProjectQuerySet["StudyCase"]):
    project_path = "study__project"
    roles = SEE_RESULTS

    def scored(self) -> Self:
        return self.filter(practice=False, exclusion_reason="")


class StudyCase(models.Model):
    """What gets one answer, as it stood on entering the study: a case, or one of its images or regions."""

    keeps_its_site = True

    study = models.ForeignKey(Study, models.CASCADE, related_name="cases")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, null=True, related_name="+")
    region = models.ForeignKey(Region, models.CASCADE, null=True, related_name="+")
    reference = models.CharField(max_length=80, blank=True)
    reference_source = models.CharField(max_length=200, blank=True)
    reference_version = models.PositiveIntegerField(default=0)
    clinical = models.JSONField(default=dict, help_text="The values of the fields that raters see.")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    patient_number = models.PositiveIntegerField(help_text="Within the study: a patient's cases share one.")
    traits = models.JSONField(default=dict, help_text="The values by which results are split into subgroups.")
    aid_score = models.FloatField(null=True, help_text="The held-out score that aided raters are shown.")
    aid_probabilities = models.JSONField(null=True, help_text="With it: of each of the model's grades.")
    practice = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=200, blank=True, help_text="Set by an amendment.")
    added_at = models.DateTimeField(null=True, help_text="Empty for those that were there at the opening.")

    objects = StudyCases.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        if self.region_id:
            return f"{self.case.code} · {self.region_id.hex[:8]}"
        return self.image.name if self.image else self.case.code

    @property
    def unit_id(self) -> object:
        return self.region_id or self.image_id or self.case_id


class StudyViews(ProjectQuerySet["StudyView"]):
    project_path = "study_case__study__project"
    roles = SEE_RESULTS


class StudyView(models.Model):
    """One picture that a rater is shown: a box of an image, which may be all of it."""

    study_case = models.ForeignKey(StudyCase, models.CASCADE, related_name="views")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    x = models.PositiveIntegerField()
    y = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    guides = models.JSONField(default=list, help_text="Rings without labels, from the box's top left.")
    device = models.CharField(max_length=120, blank=True, help_text="The image's, at the time.")

    objects = StudyViews.as_manager()

    class Meta:
        ordering = ["pk"]
