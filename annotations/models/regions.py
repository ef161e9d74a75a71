from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from annotations.models.images import Image
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, Project, User


class Labels(ProjectQuerySet["Label"]):
    common_to_sites = True
    open_to_blinded = True


class Label(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.CharField(_("name"), max_length=80)
    colour = models.CharField(_("colour"), max_length=7)
    grade = models.CharField(
        _("grade"),
        max_length=80,
        blank=True,
        help_text=_(
            "What a region with this label is trained as. Without one, it takes its case's reference."
        ),
    )

    key = models.CharField(_("key"), max_length=1, blank=True)
    retired = models.BooleanField(default=False, help_text="No longer offered. Its regions keep it.")

    objects = Labels.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("project", "name", name="one_label_per_name")]

    def __str__(self) -> str:
        return self.name


class RegionKind(models.TextChoices):
    POLYGON = "polygon", _("Polygon")
    CUTOUT = "cutout", _("Cutout")


class Vote(models.TextChoices):
    """A region's part in a majority outline that a reviewer adopted."""

    MERGED = "merged"
    MAJORITY = "majority"


class RegionOrigin(models.TextChoices):
    """How much of a region is a person's work."""

    DRAWN = "drawn", _("Drawn")
    CORRECTED = "corrected", _("Proposed and corrected")
    ACCEPTED = "accepted", _("Proposed, seen and accepted")
    UNSEEN = "unseen", _("Proposed and accepted unseen")


class RegionState(models.Model):
    """What a save can change."""

    geometry = models.JSONField(help_text="A GeoJSON Polygon or MultiPolygon, in image pixels.")
    label = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="+")
    deleted = models.BooleanField(default=False)
    version = models.PositiveIntegerField()

    class Meta:
        abstract = True


def own_regions(member: Membership, path: str = "") -> Q:
    """The regions left to a member by the project's blinding. `path` leads to the region."""
    share = Q(**{f"{path}author": member.user_id}) if member.works_alone else Q()
    if member.is_blinded:
        share &= Q(**{f"{path}image__in": member.user.annotation_tasks.values("image")})
    return share


class Regions(ProjectQuerySet["Region"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return own_regions(member)

    def approved(self) -> Self:
        return self.filter(approval__version=F("version"))

    def unapproved(self) -> Self:
        return self.filter(Q(approval=None) | Q(approval__version__lt=F("version")))

    def present(self) -> Self:
        return self.filter(deleted=False)


class Region(RegionState):
    # The browser chooses the id, so that a region can be edited before its first save arrives.
    id = models.UUIDField(primary_key=True)
    image = models.ForeignKey(Image, models.CASCADE, related_name="regions")
    kind = models.CharField(max_length=20, choices=RegionKind)
    vote = models.CharField(max_length=20, choices=Vote, blank=True)
    origin = models.CharField(max_length=20, choices=RegionOrigin, default=RegionOrigin.DRAWN)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Regions.as_manager()

    class Meta:
        ordering = ["created_at", "id"]


class RegionRevisions(ProjectQuerySet["RegionRevision"]):
    project_path = "region__image__project"
    site_path = "region__image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return own_regions(member, "region__")


class RegionRevision(RegionState):
    region = models.ForeignKey(Region, models.CASCADE, related_name="revisions")
    change_id = models.UUIDField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = RegionRevisions.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("region", "version", name="one_revision_per_version"),
            models.UniqueConstraint("region", "change_id", name="one_revision_per_change"),
        ]
