from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models.history import added_by_field
from annotations.sheets.numbers import QUANTITIES
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, Site, User

AGE_BANDS = ((0, 39), (40, 49), (50, 59), (60, 69), (70, 120))
# What is known of a record, apart from its name, its reference and what it belongs to.
PATIENT_FIELDS = ("age", "sex", "tobacco", "alcohol")
CASE_FIELDS = ("oral_site", "size_mm", "colour", "appearance", "reference_source", "exclusion_reason")


def limits_of(quantity: str) -> list[MinValueValidator | MaxValueValidator]:
    """They stand beside the units, since the reader of sheets needs them to tell 1,000 from 1.000."""
    return [MinValueValidator(QUANTITIES[quantity].least), MaxValueValidator(QUANTITIES[quantity].most)]


class Sex(models.TextChoices):
    FEMALE = "female", _("Female")
    MALE = "male", _("Male")
    OTHER = "other", _("Other")


class Habit(models.TextChoices):
    NEVER = "never", _("Never")
    FORMER = "former", _("Former")
    CURRENT = "current", _("Current")


class OralSite(models.TextChoices):
    TONGUE = "tongue", _("Tongue")
    FLOOR = "floor", _("Floor of mouth")
    BUCCAL = "buccal", _("Buccal mucosa")
    GINGIVA = "gingiva", _("Gingiva or alveolar ridge")
    PALATE = "palate", _("Palate")
    LIP = "lip", _("Lip")
    RETROMOLAR = "retromolar", _("Retromolar area")
    OROPHARYNX = "oropharynx", _("Oropharynx")
    OTHER = "other", _("Other")


class Patients(ProjectQuerySet["Patient"]):
    site_path = "site"


class Patient(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="patients")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="patients")
    pseudonym = models.CharField(_("pseudonym"), max_length=255)
    age = models.PositiveSmallIntegerField(_("age"), null=True, blank=True, validators=limits_of("age"))
    sex = models.CharField(_("sex"), max_length=20, choices=Sex, blank=True)
    tobacco = models.CharField(_("tobacco"), max_length=20, choices=Habit, blank=True)
    alcohol = models.CharField(_("alcohol"), max_length=20, choices=Habit, blank=True)
    extra = models.JSONField(default=dict, blank=True, help_text="The project's own fields, as text.")
    added_by = added_by_field("patients")

    objects = Patients.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("site", "pseudonym", name="one_patient_per_pseudonym")]
        indexes = [models.Index(fields=["project", "pseudonym"])]

    def __str__(self) -> str:
        return self.pseudonym


class Cases(ProjectQuerySet["Case"]):
    site_path = "patient__site"

    def included(self) -> Self:
        """The cases that datasets and studies may take."""
        return self.filter(exclusion_reason="")


class Case(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="cases")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="cases")
    code = models.CharField(_("case"), max_length=255)
    oral_site = models.CharField(_("oral site"), max_length=20, choices=OralSite, blank=True)
    size_mm = models.FloatField(_("size (mm)"), null=True, blank=True, validators=limits_of("size_mm"))
    colour = models.CharField(_("colour"), max_length=120, blank=True)
    appearance = models.CharField(_("appearance"), max_length=120, blank=True)
    reference = models.CharField(_("reference diagnosis"), max_length=80, blank=True)
    reference_source = models.CharField(_("source of the reference"), max_length=200, blank=True)
    reference_version = models.PositiveIntegerField(default=0)
    exclusion_reason = models.CharField(_("reason for exclusion"), max_length=200, blank=True)
    extra = models.JSONField(default=dict, blank=True, help_text="The sheet's other columns, as text.")
    added_by = added_by_field("cases")

    objects = Cases.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("patient", "code", name="one_case_per_code")]
        indexes = [models.Index(fields=["project", "code"]), models.Index(fields=["project", "reference"])]

    def __str__(self) -> str:
        return self.code


class ReferenceRevisions(ProjectQuerySet["ReferenceRevision"]):
    project_path = "case__project"
    site_path = "case__patient__site"


class ReferenceRevision(models.Model):
    """Each reference diagnosis that a case has had. Datasets and studies pin one by its version."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="reference_revisions")
    version = models.PositiveIntegerField()
    reference = models.CharField(max_length=80, blank=True)
    source = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = ReferenceRevisions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("case", "version", name="one_reference_per_version")]
