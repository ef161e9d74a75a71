"""Who set each value of a record, and what an import may need to hold back or to undo."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, Project, Site, User
from oralsite.projects.roles import CURATE

# Two kinds of change that no field holds: a patient was merged into this one, or an image left this case.
MERGED, REMOVED = "merged", "removed"


class Imports(ProjectQuerySet["Import"]):
    site_path = "site"
    roles = CURATE


class Import(models.Model):
    """One import of images or a sheet that wrote something, from the browser or the command line."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(
        null=True, help_text="Empty where it stands for imports that left no record, and cannot be undone."
    )
    new_sites = models.JSONField(default=list, help_text="The names of the sites that it added.")
    batch = models.ForeignKey("Batch", models.SET_NULL, null=True, related_name="imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    undoing = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="undone_import")
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)

    objects = Imports.as_manager()


def added_by_field(related_name: str) -> Any:
    """The import that set each of the record's values for which there is no change."""
    return models.ForeignKey(Import, models.SET_NULL, null=True, blank=True, related_name=related_name)


class Changes(ProjectQuerySet["Change"]):
    common_to_sites = True
    roles = CURATE

    def share_of(self, member: Membership) -> Q:
        if (site := member.site_id) is None:
            return Q()
        return Q(patient__site=site) | Q(case__patient__site=site) | Q(image__case__patient__site=site)


class Change(models.Model):
    """A value that was set on one patient, case or image. It goes with that record when it is erased.

    A move names where the record was by a link and not by text, so erasing that patient leaves no name here.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    patient = models.ForeignKey("Patient", models.CASCADE, null=True, related_name="changes")
    case = models.ForeignKey("Case", models.CASCADE, null=True, related_name="changes")
    image = models.ForeignKey("Image", models.CASCADE, null=True, related_name="changes")
    field = models.TextField()
    old = models.JSONField(null=True, help_text="Of a move: the records that it emptied, outermost first.")
    new = models.JSONField(null=True)
    former_site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+")
    former_patient = models.ForeignKey("Patient", models.SET_NULL, null=True, related_name="+")
    former_case = models.ForeignKey("Case", models.SET_NULL, null=True, related_name="+")
    made_by = models.ForeignKey(
        Import, models.CASCADE, null=True, related_name="changes", help_text="Empty for an edit by hand."
    )
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    undone = models.BooleanField(default=False)

    objects = Changes.as_manager()


class ErasedNames(ProjectQuerySet["ErasedName"]):
    site_path = "site"
    roles = CURATE


class ErasedName(models.Model):
    """Lets an import recognise an erased patient's name or picture, which cannot be read from it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="erased_names")
    site = models.ForeignKey(Site, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=64, help_text="Keyed with the installation's secret.")

    objects = ErasedNames.as_manager()
