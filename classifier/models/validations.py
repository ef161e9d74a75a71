from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from annotations.models import Case
from classifier.models.datasets import Dataset, Sample
from classifier.models.declarations import Declaration
from classifier.models.fits import Learner
from classifier.models.pairing import HasOutliner
from classifier.models.predictors import Predictor
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Site, User
from oralsite.projects.roles import SEE_RESULTS


class Validations(ProjectQuerySet["Validation"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS

    def finished(self, at: datetime | None = None) -> Self:
        """Earliest first."""
        done = self.filter(finished_at__lte=at) if at else self.exclude(finished_at=None)
        return done.order_by("finished_at", "pk")


class Validation(Declaration, HasOutliner):
    """A frozen model on a frozen cohort that it never saw. Unlike a run, it can enter a study."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="validations")
    name = models.CharField(_("name"), max_length=120)
    dataset = models.OneToOneField(Dataset, models.RESTRICT, related_name="validation")
    threshold = models.FloatField(help_text="Of the operating point that was in force.")
    locked_patients = models.PositiveIntegerField(default=0, help_text="With any, it is a look at them.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="validation")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = Validations.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def cohort_key(self) -> str:
        """Names its results in the address of its model's page."""
        return f"validation-{self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.finished_at is not None

    @property
    def is_active(self) -> bool:
        return not self.is_finished and self.job is not None and self.job.is_active


class WhyOmitted(models.TextChoices):
    """Why a case that was asked for is not in a validation."""

    LEARNT = "learnt", _("The model learnt from this patient")
    OUTLINER = "outliner", _("An outliner that knows the diagnosis learnt from this patient")
    SHARED_PICTURE = "shared_picture", _("The patient shares a picture with one that the model learnt from")
    LOCKED = "locked", _("The patient is locked")
    EXCLUDED = "excluded", _("The case is excluded")
    NO_IMAGE = "no_image", _("The case has no image of the model's kind")
    NO_SAMPLE = "no_sample", _("The case's images give no sample like the model's own")
    NOTHING_FOUND = "nothing_found", _("The outliner found nothing to sample")


class OfValidation(ProjectQuerySet):
    project_path = "validation__predictor__project"
    roles = SEE_RESULTS


class OmittedCase(models.Model):
    validation = models.ForeignKey(Validation, models.CASCADE, related_name="omitted")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=20, choices=WhyOmitted)

    objects = OfValidation.as_manager()

    class Meta:
        ordering = ["pk"]


# `ValidationScore` has a column of each one's name.
VALIDATED_BASELINES = (Learner.COLOUR, Learner.TISSUE)


class ValidationScore(models.Model):
    validation = models.ForeignKey(Validation, models.CASCADE, related_name="scores")
    sample = models.OneToOneField(Sample, models.CASCADE, related_name="validation_score")
    score = models.FloatField(help_text="The probability of the positive class.")
    probabilities = models.JSONField(null=True, help_text="Of each grade, where the model tells them apart.")
    evidence = models.BinaryField(null=True, help_text="The heat map over the sample's window.")
    colour = models.FloatField(null=True, help_text="The colour-only baseline's score, where there is one.")
    tissue = models.FloatField(null=True, help_text="That of the amount of tissue alone, for a whole slide.")
    distance = models.FloatField(null=True, help_text="Over 1 is unfamiliar. Empty without the check.")
    site_distance = models.FloatField(
        null=True, help_text="From the images on which its site was accepted, if it was by then."
    )
    nearest = models.ManyToManyField(
        Sample, related_name="+", help_text="Training samples, on the first sample of an unfamiliar image."
    )

    objects = OfValidation.as_manager()


class AcceptedSites(ProjectQuerySet["AcceptedSite"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS

    def in_force(self, at: datetime | None = None) -> Self:
        if at is None:
            return self.filter(revoked_at=None)
        return self.filter(Q(revoked_at=None) | Q(revoked_at__gt=at), created_at__lte=at)


class AcceptedSite(models.Model):
    """A lead's decision, on a validation, that a model may call this site's images though they look new."""

    # The site that takes it in was not validated.
    keeps_its_site = True

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="acceptances")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    validation = models.ForeignKey(Validation, models.RESTRICT, related_name="acceptances")
    reason = models.CharField(_("reason"), max_length=500)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    revoked_at = models.DateTimeField(null=True)

    objects = AcceptedSites.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                "predictor", "site", condition=Q(revoked_at=None), name="one_acceptance_per_site"
            )
        ]


def accepted_sites(predictor: Predictor, at: datetime | None = None) -> frozenset[int]:
    """The ids of the sites whose images it may call, as that stood `at` a time, or else now."""
    accepted = AcceptedSite.objects.filter(predictor=predictor.pk).in_force(at)
    return frozenset(accepted.values_list("site", flat=True))
