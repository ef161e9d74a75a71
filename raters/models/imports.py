from datetime import date

from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from oralsite.projects.models import User
from raters.models.studies import OfStudy, Study


class Medium(models.TextChoices):
    GLASS = "glass", _("Glass slides, at a microscope")
    SCREEN = "screen", _("Pictures on a screen, outside oralsite")
    PRINT = "print", _("Printed pictures")
    PATIENT = "patient", _("The patient, in the clinic")


class ReadImport(models.Model):
    """One sheet of reads made elsewhere, as its importer described them. Empty is “not recorded”."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="imports")
    source = models.CharField(max_length=120, help_text="Where and how they were made, in free words.")
    medium = models.CharField(max_length=20, choices=Medium, blank=True, help_text="What the raters saw.")
    blinded = models.BooleanField(null=True, help_text="The raters did not know the reference.")
    independent = models.BooleanField(null=True, help_text="The raters did not know each other's answers.")
    washout_days = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MaxValueValidator(3650)],
        help_text="The fewest days since the rater read the same case in an earlier round.",
    )
    read_from = models.DateField(null=True, blank=True, help_text="The day of the first read.")
    read_until = models.DateField(null=True, blank=True, help_text="The day of the last read.")
    answers_seen = models.BooleanField(
        null=True,
        help_text="Whoever designs or amends the study has seen them. Unless false, they count as seen.",
    )
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField()

    objects = OfStudy.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def counts_as_seen(self) -> bool:
        return self.answers_seen is not False

    def begun_by(self, day: date) -> bool | None:
        """Whether its reading had begun on or before that day. None where its dates do not tell."""
        if self.read_from:
            return self.read_from <= day
        return True if self.read_until and self.read_until <= day else None
