from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models import Image, Region
from classifier.models.predictors import Predictor
from classifier.plans.domain import Caution
from classifier.plans.windows import Window
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User
from oralsite.projects.roles import SEE_RESULTS

CAUTIONS = {
    Caution.KIND: _("The model learnt from another kind of image."),
    Caution.SCALE: _("The model learnt from images of another scale."),
    Caution.UNKNOWN_SCALE: _("The scale is not known both here and for the training images, and may differ."),
    Caution.UNDRAWN: _(
        "The model learnt from drawn samples, not whole images, so its held-out results do not apply."
    ),
    Caution.SEEN: _("The model learnt from this patient, so a right call proves nothing."),
}


class Scope(models.TextChoices):
    NEW = "new", _("Images that were not in its dataset")
    ALL = "all", _("Every image of the project")
    REGIONS = "regions", _("Every drawn region and cutout")


class Runs(ProjectQuerySet["Run"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS


class Run(models.Model):
    """A model, applied to a project's images. It never enters a comparison with raters."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="run")
    scope = models.CharField(max_length=20, choices=Scope)
    images = models.ManyToManyField(Image, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Runs.as_manager()

    class Meta:
        ordering = ["-pk"]


class Findings(ProjectQuerySet["Finding"]):
    project_path = "run__predictor__project"
    roles = SEE_RESULTS


class Finding(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="findings")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    region = models.ForeignKey(Region, models.CASCADE, null=True, related_name="+")
    box = models.JSONField(help_text="x, y, width and height of what the heat map spans.")
    score = models.FloatField(null=True, help_text="Empty where no sample could be taken.")
    call = models.CharField(max_length=80, blank=True)
    samples = models.PositiveIntegerField()
    cautions = models.JSONField()
    evidence = models.BinaryField(null=True)

    objects = Findings.as_manager()

    class Meta:
        ordering = [models.F("score").desc(nulls_last=True), "pk"]

    @property
    def window(self) -> Window:
        return Window(*self.box)

    @property
    def warnings(self) -> list[str]:
        return [str(CAUTIONS[one]) for one in self.cautions]
