from django.db import models
from django.utils.translation import gettext_lazy as _

from classifier.models.predictors import Predictor
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.roles import SEE_RESULTS


class Unchecked(models.TextChoices):
    """Why unfamiliar images could not be told from the others."""

    NO_WEIGHTS = "no_weights", _("The check needs the pretrained weights of ResNet-18, which were not found.")
    OTHER_WEIGHTS = "other_weights", _("The weights of ResNet-18 are not those that the check was made with.")
    FEW_PATIENTS = "few_patients", _("The check needs the training samples of at least five patients.")
    NO_SUMMARY = "no_summary", _("The model's file holds no summary of its training samples.")
    IMPORTED = "imported", _("The predictions were imported, so the model was not run on the images here.")
    PENDING = "pending", _("The check has not yet been added to this model. Its next run adds it.")
    EARLIER = "earlier", _("The run was made by a version of oralsite that had no such check.")


class FamiliarityChecks(ProjectQuerySet["FamiliarityCheck"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS


class FamiliarityCheck(models.Model):
    """What a model's training samples are like, or why that is not known. It holds no patient's features."""

    predictor = models.OneToOneField(Predictor, models.CASCADE, related_name="familiarity_check")
    stored_summary = models.BinaryField(null=True)
    network = models.CharField(max_length=64, blank=True, help_text="SHA-256 of the weights of its features.")
    unchecked = models.CharField(max_length=20, choices=Unchecked, blank=True)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="familiarity_check")
    made_at = models.DateTimeField(null=True, help_text="When it got its summary.")

    objects = FamiliarityChecks.as_manager()
