from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models import Patient


class Learnt(models.TextChoices):
    NONE = "none", _("None of them")
    SOME = "some", _("Some of them")
    UNKNOWN = "unknown", _("Not known")


class Declaration(models.Model):
    """What a lead says of a model from elsewhere: which of this project's patients it learnt from."""

    learnt_from = models.CharField(
        max_length=20, choices=Learnt, blank=True, help_text="Empty where oralsite knows it itself."
    )
    learnt_sites = models.JSONField(default=list, help_text="The sites that were named, as they were called.")
    learnt_patients = models.ManyToManyField(
        Patient, related_name="declared_for_%(class)s", help_text="Those named, and those of the sites then."
    )

    class Meta:
        abstract = True
