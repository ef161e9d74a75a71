from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from annotations.models import Patient
from classifier.models.datasets import Sample
from classifier.models.experiments import Experiment
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.roles import SEE_RESULTS


class Learner(models.TextChoices):
    MODEL = "model", _("Model")
    COLOUR = "colour", _("Colour only")
    SITE = "site", _("Site only")
    TISSUE = "tissue", _("Amount of tissue only")
    COUNT = "count", _("Count only")


# The count-only baseline is worked out whenever it is asked for.
FITTED = [one for one in Learner if one != Learner.COUNT]


class Fits(ProjectQuerySet["Fit"]):
    project_path = "experiment__project"
    roles = SEE_RESULTS


class Fit(models.Model):
    """One set of trained weights, and every patient that had a say in them."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="fits")
    learner = models.CharField(max_length=20, choices=[(one.value, one.label) for one in FITTED])
    fold = models.PositiveIntegerField(
        null=True, help_text="Empty for the final refit on all unlocked patients."
    )
    realisation = models.PositiveIntegerField(default=1)
    training_patients = models.ManyToManyField(Patient, related_name="trained_fits")
    tuning_patients = models.ManyToManyField(Patient, related_name="tuned_fits")
    copied_patients = models.ManyToManyField(
        Patient, related_name="copied_fits", help_text="It saw their picture under another patient."
    )
    weights = models.CharField(max_length=255, blank=True, help_text="Storage name of the part that trained.")
    training_accuracy = models.FloatField(null=True, help_text="Per sample.")
    tuning_accuracy = models.FloatField(null=True)
    calibration = models.JSONField(null=True, help_text="Slope and offsets, fitted on its tuning patients.")
    stopped = models.CharField(max_length=20, blank=True, help_text="The rule that ended the training.")
    environment = models.JSONField(null=True, help_text="Device, versions and initial weights.")

    objects = Fits.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint("experiment", "learner", "fold", "realisation", name="one_fit_per_fold"),
            models.UniqueConstraint(
                "experiment", "learner", condition=models.Q(fold=None), name="one_final_fit"
            ),
        ]


class Predictions(ProjectQuerySet["Prediction"]):
    project_path = "fit__experiment__project"
    roles = SEE_RESULTS

    def held_out(self) -> Self:
        """Only those whose fit never saw the sample's patient: in training, in tuning or in a copy."""
        pair = {"fit": OuterRef("fit"), "patient": OuterRef("sample__case__patient")}
        return self.filter(
            ~Exists(Fit.training_patients.through.objects.filter(**pair)),
            ~Exists(Fit.tuning_patients.through.objects.filter(**pair)),
            ~Exists(Fit.copied_patients.through.objects.filter(**pair)),
        )


class Prediction(models.Model):
    fit = models.ForeignKey(Fit, models.CASCADE, related_name="predictions")
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="predictions")
    score = models.FloatField(help_text="The probability of the positive class.")
    probabilities = models.JSONField(null=True, help_text="Of each grade, where the model tells them apart.")
    evidence = models.BinaryField(null=True, help_text="The heat map over the sample's window.")
    distance = models.FloatField(null=True, help_text="Over 1 is unfamiliar. Empty without the check.")

    objects = Predictions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("fit", "sample", name="one_prediction_per_fit")]


class Curves(ProjectQuerySet["Curve"]):
    project_path = "experiment__project"
    roles = SEE_RESULTS


class Curve(models.Model):
    """The losses of one fold's first realisation. It grows while that trains."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="curves")
    fold = models.PositiveIntegerField(help_text="0 for the final refit.")
    points = models.JSONField(help_text="Rows of step, training loss and tuning loss.")

    objects = Curves.as_manager()

    class Meta:
        ordering = ["fold"]
        constraints = [models.UniqueConstraint("experiment", "fold", name="one_curve_per_fold")]
