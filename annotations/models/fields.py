from django.db import models
from django.utils.translation import gettext_lazy as _

from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project


class FieldKind(models.TextChoices):
    NUMBER = "number", _("Number")
    CHOICE = "choice", _("Choice")
    YES_NO = "yes_no", _("Yes or no")
    DATE = "date", _("Date")
    TEXT = "text", _("Text")


class ProjectFields(ProjectQuerySet["ProjectField"]):
    common_to_sites = True


class ProjectField(models.Model):
    """A type for one key of the patients' or the cases' `extra`. The values stay there, as text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="own_fields")
    name = models.CharField(max_length=255, help_text="The key in `extra`. It never changes.")
    label = models.CharField(_("name"), max_length=255)
    kind = models.CharField(_("type"), max_length=10, choices=FieldKind)
    of_patient = models.BooleanField(default=False)
    unit = models.CharField(_("unit"), max_length=20, blank=True)
    choices = models.JSONField(default=list, blank=True, help_text="Pairs of a stored key and its label.")
    bands = models.JSONField(default=list, blank=True, help_text="The numbers at which a new group starts.")
    decimal_comma = models.BooleanField(default=False, help_text="Whether a stored 1,250 is 1.25.")
    day_first = models.BooleanField(null=True, blank=True, help_text="How a stored 03/04/2020 is read.")
    retired = models.BooleanField(default=False, help_text="No longer offered. Its values stay.")

    objects = ProjectFields.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("project", "name", name="one_field_per_name")]

    def __str__(self) -> str:
        return self.label
