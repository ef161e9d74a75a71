from typing import Any, Self

from django.db import models
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from oralsite.files.models import derived_folder
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE, MANAGE, Roles


class Part(models.TextChoices):
    """What an export can hold. An archive stands alone, or with the originals. Features stand alone."""

    XLSX = "xlsx", _("Excel workbook")
    CSV = "csv", _("CSV tables")
    QUPATH = "qupath", _("QuPath GeoJSON")
    APERIO = "aperio", _("Aperio ImageScope XML")
    COCO = "coco", _("COCO")
    MASKS = "masks", _("PNG masks")
    IMAGES = "images", _("Images")
    DATES = "dates", _("Dates")
    ARCHIVE = "archive", _("Project archive")
    ORIGINALS = "originals", _("Original files")
    TRIDENT = "trident", _("Slide features for TRIDENT")
    CLAM = "clam", _("Slide features for CLAM")


FEATURE_PARTS = (Part.TRIDENT, Part.CLAM)
OF_FEATURES = models.Q(parts=[Part.TRIDENT.value]) | models.Q(parts=[Part.CLAM.value])


class Exports(ProjectQuerySet["Export"]):
    site_path = "site"
    roles = CURATE

    def visible_to(self, user: Any, roles: Roles | None = None) -> Self:
        """An archive holds every study and model, and dates identify people, so only a lead sees those."""
        common = super().visible_to(user, roles).filter(is_archive=False).exclude(parts__icontains=Part.DATES)
        return common | super().visible_to(user, MANAGE)


class Export(models.Model):
    """A zip that a job builds. It is kept for download until it is deleted, or a patient is erased."""

    not_backed_up = OF_FEATURES

    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    site = models.ForeignKey(Site, models.CASCADE, null=True, related_name="+", help_text="Empty for all.")
    parts = models.JSONField()
    is_archive = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.CASCADE, related_name="export")
    size = models.PositiveBigIntegerField(null=True, help_text="Empty until the file is whole.")

    objects = Exports.as_manager()

    class Meta:
        ordering = ["-pk"]

    @property
    def holds_features(self) -> bool:
        return any(part in self.parts for part in FEATURE_PARTS)

    @property
    def stored_as(self) -> str:
        folder = derived_folder(self.project_id) if self.holds_features else f"projects/{self.project_id}/"
        # By the job, whose row outlives the export, so that no name is used twice.
        return f"{folder}exports/{self.job_id}.zip"

    @property
    def part_names(self) -> list[str]:
        return [str(part.label) for part in Part if part in self.parts]

    @property
    def download_name(self) -> str:
        kind = "archive" if self.is_archive else self.parts[0] if self.holds_features else "export"
        words = [self.project, self.site or "", kind]
        return f"{slugify(' '.join(map(str, words)), allow_unicode=True)}-{self.job.created_at:%Y-%m-%d}.zip"
