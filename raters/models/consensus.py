from django.db import models
from django.utils.translation import gettext_lazy as _

from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User
from oralsite.projects.roles import SEE_RESULTS
from raters.models.cases import StudyCase
from raters.models.studies import OfStudy, Study


class OfStudyCase(ProjectQuerySet):
    project_path = "study_case__study__project"
    roles = SEE_RESULTS


class Ruling(models.Model):
    """An adjudicator's grade for a case. The latest counts, and the earlier ones stay."""

    study_case = models.ForeignKey(StudyCase, models.CASCADE, related_name="rulings")
    grade = models.CharField(max_length=80, blank=True, help_text="Empty for “cannot assess”.")
    note = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = OfStudyCase.as_manager()

    class Meta:
        ordering = ["pk"]


class ConsensusMethod(models.TextChoices):
    MAJORITY = "majority", _("majority")
    DAWID_SKENE = "dawid-skene", _("Dawid-Skene")


class Consensus(models.Model):
    """One grade for each case, from the rulings and, where there is none, the first unaided reads."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="consensuses")
    version = models.PositiveIntegerField()
    method = models.CharField(max_length=20, choices=ConsensusMethod)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    adopted_at = models.DateTimeField(null=True, help_text="When it became the cases' reference.")

    objects = OfStudy.as_manager()

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint("study", "version", name="one_consensus_per_version")]


class ConsensusGrade(models.Model):
    consensus = models.ForeignKey(Consensus, models.CASCADE, related_name="grades")
    study_case = models.ForeignKey(StudyCase, models.CASCADE, related_name="+")
    grade = models.CharField(max_length=80)
    adjudicated = models.BooleanField()

    objects = OfStudyCase.as_manager()
