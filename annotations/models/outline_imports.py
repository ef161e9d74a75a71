from django.db import models

from annotations.models.regions import Region
from annotations.models.uploads import Batch
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import CURATE


class OutlineImports(ProjectQuerySet["OutlineImport"]):
    site_path = "batch__site"
    roles = CURATE


class OutlineImport(models.Model):
    """An import that added or changed regions. It holds nothing of any patient."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outline_imports")
    batch = models.OneToOneField(Batch, models.SET_NULL, null=True, related_name="outline_import")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    objects = OutlineImports.as_manager()

    class Meta:
        ordering = ["-pk"]


class ImportedRegions(ProjectQuerySet["ImportedRegion"]):
    project_path = "region__image__project"
    site_path = "region__image__case__patient__site"
    roles = CURATE


class ImportedRegion(models.Model):
    """One version of a region, and the import and the file that brought it."""

    source = models.ForeignKey(OutlineImport, models.CASCADE, related_name="regions")
    region = models.ForeignKey(Region, models.CASCADE, related_name="imports")
    version = models.PositiveIntegerField()
    file = models.CharField(max_length=255, help_text="Without its folders.")
    shape = models.CharField(max_length=32, blank=True, help_text="A hash of it. Blank for a removal.")

    objects = ImportedRegions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("region", "version", name="one_import_per_version")]
