from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models import ReferenceRevision
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User
from oralsite.projects.roles import SEE_RESULTS
from raters.models.cases import StudyCase
from raters.models.studies import OfStudy, Study


class OfStudyCase(ProjectQuerySet):
    project_path = "study_case__study__project"
    roles = SEE_RESULTS


class Adjudicator(models.Model):
    """Lets a member with the adjudicator role rule in one study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="adjudicators")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects = OfStudy.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("study", "user", name="one_entry_per_adjudicator")]


class ResultsSighting(models.Model):
    """The first time that someone was shown a study's answers with their raters. What was seen stays seen."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sightings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = OfStudy.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("study", "user", name="one_results_sighting_per_user")]


class Blinding(models.TextChoices):
    """What an adjudicator knew when they ruled. Where several hold, the first counts."""

    RESULTS = "results", _("had seen the results")
    REFERENCE = "reference", _("had seen the reference")
    ROLE = "role", _("could see the reference")
    RATER = "rater", _("was a rater")
    MODEL = "model", _("had seen a model's call")
    BLIND = "blind", _("blind")
    NOT_RECORDED = "not_recorded", _("blinding not recorded")


class Ruling(models.Model):
    """An adjudicator's grade for a case. The latest counts, and the earlier ones stay."""

    study_case = models.ForeignKey(StudyCase, models.CASCADE, related_name="rulings")
    grade = models.CharField(max_length=80, blank=True, help_text="Empty for “cannot assess”.")
    note = models.TextField(blank=True)
    blinding = models.CharField(max_length=20, choices=Blinding, default=Blinding.NOT_RECORDED)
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


class Adoptions(ProjectQuerySet["Adoption"]):
    project_path = "grade__study_case__study__project"
    roles = SEE_RESULTS


class Adoption(models.Model):
    """A version of a case's reference that is a consensus grade, and so the work of its raters."""

    grade = models.ForeignKey(ConsensusGrade, models.CASCADE, related_name="adoptions")
    revision = models.ForeignKey(ReferenceRevision, models.CASCADE, related_name="+")

    objects = Adoptions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("grade", "revision", name="one_adoption_per_revision")]
