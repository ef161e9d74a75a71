from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from annotations.models.images import Image
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, User


class TissueAction(models.TextChoices):
    ADD = "add", _("Added tissue")
    REMOVE = "remove", _("Removed tissue")
    LIMIT = "limit", _("Limited to drawn regions")
    UNLIMIT = "unlimit", _("Removed the limit")
    RESTORE = "restore", _("Went back to an earlier version")
    RESET = "reset", _("Reset the corrections")


class TissueCorrections(ProjectQuerySet["TissueCorrection"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        share = Q(author=member.user_id) if member.works_alone else Q()
        if member.is_blinded:
            share &= Q(image__in=member.user.annotation_tasks.values("image"))
        return share

    def newest(self) -> Self:
        newer = TissueCorrection.objects.filter(image=OuterRef("image"), version__gt=OuterRef("version"))
        return self.filter(~Exists(newer))

    def in_force(self) -> Self:
        """Each image's newest version, unless that leaves the tissue as it was found."""
        return self.newest().exclude(added__isnull=True, removed__isnull=True, limit__isnull=True)


class TissueCorrection(models.Model):
    """One version of all that people changed in an image's tissue. A row never changes.

    Its shapes are GeoJSON in image pixels, so they outlast the mask that they were drawn over.
    """

    image = models.ForeignKey(Image, models.CASCADE, related_name="tissue_corrections")
    version = models.PositiveIntegerField()
    action = models.CharField(max_length=20, choices=TissueAction)
    added = models.JSONField(null=True)
    removed = models.JSONField(null=True)
    drawn_unblinded = models.BooleanField(default=False, help_text="By someone who had seen the reference.")
    limit = models.JSONField(null=True, help_text="The drawn regions, as they were when it was set.")
    limit_labels = models.JSONField(default=list, help_text="The names that were chosen. Empty means all.")
    limit_unblinded = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = TissueCorrections.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("image", "version", name="one_correction_per_version")]

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.removed or self.limit)

    @property
    def is_unblinded(self) -> bool:
        return self.drawn_unblinded or self.limit_unblinded

    def is_hidden_from(self, member: Membership) -> bool:
        """Its shapes would show them others' regions, or could tell them the diagnosis."""
        return (member.works_alone and bool(self.limit)) or (member.is_blinded and self.is_unblinded)
