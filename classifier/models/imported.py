from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models import Case, Image, Region
from classifier.models.declarations import Declaration
from classifier.models.predictors import Predictor
from classifier.plans.outputs import Output
from classifier.plans.votes import Aggregation
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Site
from oralsite.projects.roles import SEE_RESULTS


class ThresholdSource(models.TextChoices):
    DEFAULT = "default", _("the default, since none was given")
    GIVEN = "given", _("given at the import")
    SHEET = "sheet", _("stated in the sheet")
    NONE = "none", _("none, since the sheet holds no scores")


class Omission(models.TextChoices):
    """Why a row of a sheet gave no prediction."""

    BLANK = "blank", _("No prediction")
    UNNAMED = "unnamed", _("No case, image or region is named")
    UNKNOWN = "unknown", _("Matches no record of this project")
    MISMATCH = "mismatch", _("Its site, patient or case is not that of the record")
    EXCLUDED = "excluded", _("The case is excluded")
    OTHER_KIND = "other_kind", _("No image of the model's kind")
    LEARNT = "learnt", _("The model learnt from this patient")
    LOCKED = "locked", _("The patient is locked")
    REPEATED = "repeated", _("Repeats an earlier row")


class ImportedModels(ProjectQuerySet["ImportedModel"]):
    roles = SEE_RESULTS


class ImportedModel(Predictor, Declaration):
    """A model that is known only by a sheet of its predictions. The sheet itself is not kept."""

    file_name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    source = models.TextField(blank=True, help_text="Where the model comes from, such as a citation.")
    columns = models.JSONField(help_text="The headers of the columns that held the predictions.")
    output = models.CharField(max_length=20, choices=[(one.value, one.value) for one in Output])
    threshold_source = models.CharField(max_length=20, choices=ThresholdSource)
    aggregation = models.CharField(max_length=20, choices=[(one.value, one.value) for one in Aggregation])
    left_out = models.JSONField(help_text="How many rows gave no prediction, by reason.")
    locked_patients = models.PositiveIntegerField(default=0, help_text="With any, it is a look at them.")
    erased_patients = models.PositiveIntegerField(default=0, help_text="How many were erased afterwards.")

    objects = ImportedModels.as_manager()  # type: ignore[misc]

    @property
    def omissions(self) -> list[tuple[str, int]]:
        return [(str(reason.label), self.left_out[reason]) for reason in Omission if reason in self.left_out]


class ImportedPredictions(ProjectQuerySet["ImportedPrediction"]):
    project_path = "model__project"
    roles = SEE_RESULTS


class ImportedPrediction(models.Model):
    """One row of the sheet, beside the reference and the site as they were at the import."""

    keeps_its_site = True

    model = models.ForeignKey(ImportedModel, models.CASCADE, related_name="rows")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    image = models.ForeignKey(Image, models.CASCADE, null=True, related_name="+")
    region = models.ForeignKey(Region, models.CASCADE, null=True, related_name="+")
    score = models.FloatField()
    probabilities = models.JSONField(
        null=True, help_text="Of each of the model's grades. Where it named a grade, 1 for that one."
    )
    reference = models.CharField(max_length=80, blank=True, help_text="Its case's.")
    reference_version = models.PositiveIntegerField(default=0)
    label = models.CharField(max_length=80, blank=True, help_text="Its region's own grade, if it has one.")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    locked = models.BooleanField(default=False, help_text="Its patient was locked.")
    link = models.PositiveIntegerField(null=True, help_text="The same for patients who shared a picture.")

    objects = ImportedPredictions.as_manager()

    class Meta:
        ordering = ["pk"]
