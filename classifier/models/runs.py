from typing import Self

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotations.models import Image, Region
from classifier.models.datasets import Sample
from classifier.models.familiarity import Unchecked
from classifier.models.pairing import HasOutliner
from classifier.models.predictors import OperatingPoint, Predictor
from classifier.plans.domain import NOTHING_PROPOSED, Caution
from classifier.plans.familiarity import Verdict
from classifier.plans.votes import is_positive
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
        "The model learnt from regions or cutouts, not whole images, so its held-out results do not apply."
    ),
    Caution.NO_BORDER: _("No score: the outliner found no basal border with room for a cutout."),
    Caution.NO_OUTLINE: _("No score: the outliner found no region that is large enough to sample."),
    Caution.NOT_OUTLINED: _("No score: the outliner learnt from another kind of image."),
    Caution.OUTLINER_SEEN: _("The outliner learnt from this patient, so a right call proves nothing."),
    Caution.SEEN: _("The model learnt from this patient, so a right call proves nothing."),
}


def verdict_in_words(verdict: Verdict) -> str:
    """Empty where there is nothing to warn of."""
    if verdict.accepted:
        return gettext("It is unlike the training images, and has a call because its site was accepted.")
    if verdict.distance is None or verdict.familiar:
        return ""
    return gettext(
        "No call: it is unlike the images that the model learnt from. Its distance from them is "
        "%(distance).2f, and the limit is 1."
    ) % {"distance": max(verdict.distance, 1.01)}  # never rounded down to the limit


class Scope(models.TextChoices):
    NEW = "new", _("Images that were not in its dataset")
    ALL = "all", _("Every image of the project")
    REGIONS = "regions", _("Every region and cutout")


class Runs(ProjectQuerySet["Run"]):
    project_path = "predictor__project"
    roles = SEE_RESULTS


class Run(HasOutliner):
    """A model, applied to a project's images. It never enters a comparison with raters."""

    predictor = models.ForeignKey(Predictor, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="run")
    scope = models.CharField(max_length=20, choices=Scope)
    images = models.ManyToManyField(Image, related_name="+")
    threshold = models.FloatField(null=True, help_text="Of its calls. Empty only until an upgrade ends.")
    point_name = models.CharField(max_length=80, blank=True, help_text="Of an adopted operating point.")
    unchecked = models.CharField(max_length=20, choices=Unchecked, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Runs.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def title(self) -> str:
        """Not its scope's label: a choice by name, or a lock, can leave out most of those images."""
        said = {
            Scope.NEW: _("Run on new images (n = %(count)d)"),
            Scope.ALL: _("Run on images (n = %(count)d)"),
            Scope.REGIONS: _("Run on regions and cutouts (images: %(count)d)"),
        }
        return said[Scope(self.scope)] % {"count": self.images.count()}

    @property
    def point(self) -> OperatingPoint:
        """The one that was in force when it was started."""
        return OperatingPoint(name=self.point_name, threshold=self.threshold or self.predictor.threshold)


class Findings(ProjectQuerySet["Finding"]):
    project_path = "run__predictor__project"
    roles = SEE_RESULTS

    def unfamiliar(self) -> Self:
        return self.filter(distance__gt=1, accepted=False)

    def called(self) -> Self:
        return self.exclude(call="")


class Finding(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="findings")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    region = models.ForeignKey(Region, models.CASCADE, null=True, related_name="+")
    box = models.JSONField(help_text="x, y, width and height of what the heat map spans.")
    score = models.FloatField(null=True, help_text="Empty where no sample could be taken.")
    call = models.TextField(blank=True, help_text="Empty too where it is unfamiliar.")
    probabilities = models.JSONField(null=True, help_text="Of each grade, where the model tells them apart.")
    distance = models.FloatField(null=True, help_text="Over 1 is unfamiliar. Empty without the check.")
    accepted = models.BooleanField(default=False, help_text="It has a call only since its site was accepted.")
    nearest = models.ManyToManyField(Sample, related_name="+", help_text="Training samples, if unfamiliar.")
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
    def familiar(self) -> bool | None:
        return Verdict(self.distance, self.accepted).familiar

    @property
    def positive(self) -> bool | None:
        """None without a call."""
        if self.score is None or not self.call:
            return None
        return is_positive(self.score, self.run.point.threshold)

    @property
    def why_unscored(self) -> str:
        """Empty unless an outliner is why it has no score."""
        return next((str(CAUTIONS[one]) for one in self.cautions if one in NOTHING_PROPOSED), "")

    @property
    def grade_probabilities(self) -> dict[str, float] | None:
        if not (self.call and self.probabilities):
            return None
        return dict(zip(self.run.predictor.grades, self.probabilities, strict=True))

    @property
    def warnings(self) -> list[str]:
        remark = verdict_in_words(Verdict(self.distance, self.accepted))
        return [remark] * bool(remark) + [str(CAUTIONS[one]) for one in self.cautions]
