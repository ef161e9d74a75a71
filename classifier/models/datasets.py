from typing import Self

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from annotations.models import Case, Image, Region
from classifier.models.outliners import Outliner
from classifier.models.targets import PredictionTarget
from classifier.plans.choices import SampleKind
from classifier.plans.tiling import Tiling
from classifier.plans.windows import Window
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import SEE_RESULTS

DATASET_VERSION = 1
UNPLACED = 0  # the `proposed_region` of a sample that stands in for an image until it is outlined


class LeftOut(models.TextChoices):
    """Why something in the project gave no sample."""

    EXCLUDED = "excluded", _("Excluded cases")
    NO_IMAGE = "no_image", _("Cases without an image")
    NO_REFERENCE = "no_reference", _("Images without a reference diagnosis")
    SMALL_IMAGE = "small_image", _("Images smaller than a sample")
    NO_CUTOUT = "no_cutout", _("Images without a cutout")
    NO_POLYGON = "no_polygon", _("Images without a region")
    NO_GRADE = "no_grade", _("Regions with neither a grade nor a reference diagnosis")
    UNAPPROVED = "unapproved", _("Regions that are not approved")
    OTHER_SITE = "other_site", _("Cases of other sites")
    OTHER_KIND = "other_kind", _("Images of the other kind")
    OTHER_LABEL = "other_label", _("Regions with other labels")
    NOT_IN_SPLIT = "not_in_split", _("Cases of patients who are not in the reused folds")
    BLANK = "blank", _("Blank tiles")
    SMALL_REGION = "small_region", _("Regions too small to learn from")
    NO_SCALE = "no_scale", _("Images without a scale")
    COARSE = "coarse", _("Images much coarser than the chosen scale")
    NO_TISSUE = "no_tissue", _("Slides without tissue")
    OUTLINER = "outliner", _("Cases of locked patients that an outliner learnt from")


class Datasets(ProjectQuerySet["Dataset"]):
    roles = SEE_RESULTS


class Dataset(PredictionTarget):
    """A frozen snapshot of samples. Later edits to references, regions or the scale do not reach it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    version = models.PositiveSmallIntegerField(default=DATASET_VERSION)
    sha256 = models.CharField(max_length=64)
    kind = models.CharField(max_length=20, help_text="The kind of samples.")
    size = models.PositiveIntegerField(help_text="The side, in pixels, at which samples are read.")
    microns_per_pixel = models.FloatField(null=True, help_text="Of the samples as read, where that is known.")
    graded_regions = models.BooleanField(default=False, help_text="Outlines have grades of their own.")
    left_out = models.JSONField(help_text="How many things gave no sample, by reason.")
    guided_unblinded = models.BooleanField(
        default=False, help_text="Some region was drawn by someone who had, or may have, seen its reference."
    )
    corrected_images = models.PositiveIntegerField(default=0, help_text="Whose tissue was corrected by hand.")
    region_origins = models.JSONField(default=dict, help_text="How many regions gave samples, by origin.")
    outliner_patients = models.PositiveIntegerField(
        default=0, help_text="How many it may not test, since an outliner behind it learnt their diagnosis."
    )
    erased_patients = models.PositiveIntegerField(default=0, help_text="How many were erased afterwards.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Datasets.as_manager()

    @cached_property
    def sites(self) -> dict[int, Site]:
        """Each case's site at the time."""
        sites = Site.with_retired.filter(project=self.project_id).in_bulk()
        return {case: sites[site] for case, site in self.cohort.values_list("case", "site")}

    @property
    def of_slides(self) -> bool:
        return self.kind == SampleKind.SLIDES

    @property
    def omissions(self) -> list[tuple[str, int]]:
        return [(str(reason.label), self.left_out[reason]) for reason in LeftOut if reason in self.left_out]


class DatasetOutliners(ProjectQuerySet["DatasetOutliner"]):
    project_path = "dataset__project"
    roles = SEE_RESULTS


class DatasetOutliner(models.Model):
    """An outliner whose proposals decided where some samples lie."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="outliner_links")
    outliner = models.ForeignKey(Outliner, models.RESTRICT, related_name="dataset_links")
    carries_diagnosis = models.BooleanField(help_text="As it was at the time.")

    objects = DatasetOutliners.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("dataset", "outliner", name="one_link_per_outliner")]


class Samples(ProjectQuerySet["Sample"]):
    project_path = "dataset__project"
    roles = SEE_RESULTS

    def without_tilings(self) -> Self:
        """For counts and scores. A slide's tiling takes some kilobytes."""
        return self.defer("stored_tiling")

    def damage(self) -> tuple[int, int]:
        """How many tiles could not be read, and in how many slides."""
        counts = self.filter(damaged_tiles__gt=0).values_list("damaged_tiles", flat=True)
        return sum(counts), len(counts)


class Sample(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples")
    case = models.ForeignKey(Case, models.CASCADE, related_name="samples")
    image = models.ForeignKey(Image, models.CASCADE, related_name="samples")
    region = models.ForeignKey(Region, models.CASCADE, null=True, related_name="samples")
    region_version = models.PositiveIntegerField(null=True)
    x = models.PositiveIntegerField()
    y = models.PositiveIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    label = models.CharField(max_length=80, help_text="The grade that it is trained as.")
    reference = models.CharField(max_length=80, blank=True, help_text="Its case's reference at the time.")
    reference_version = models.PositiveIntegerField()
    locked = models.BooleanField(default=False, help_text="Its patient was locked away: it never trains.")
    trains_only = models.BooleanField(default=False, help_text="An outliner learnt its patient's diagnosis.")
    proposed_region = models.PositiveIntegerField(
        null=True, help_text="Where a validation's outliner placed it: the number of its region on the image."
    )
    link = models.PositiveIntegerField(null=True, help_text="The same for patients who shared a picture.")
    stored_tiling = models.BinaryField(
        null=True, help_text="Of a whole slide: its tiles of tissue at the time."
    )
    tiles = models.PositiveIntegerField(null=True, help_text="How many those are.")
    damaged_tiles = models.PositiveIntegerField(default=0, help_text="Skipped when a final refit scored it.")

    objects = Samples.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def window(self) -> Window:
        return Window(self.x, self.y, self.width, self.height)

    @property
    def tiling(self) -> Tiling | None:
        """Only a whole slide has one."""
        return Tiling.from_bytes(self.stored_tiling) if self.stored_tiling else None

    @property
    def site(self) -> Site:
        """Once it is frozen, neither a patient's move nor a merge of sites changes it."""
        return (self.pk and self.dataset.sites.get(self.case_id)) or self.case.patient.site

    @property
    def person(self) -> int:
        """One number for each patient, or for all who count as one."""
        return self.case.patient_id if self.link is None else -self.link
