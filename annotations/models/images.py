from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from annotations.models.history import added_by_field
from annotations.models.records import Case, limits_of
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, Project

IMAGE_FIELDS = ("kind", "magnification", "microns_per_pixel", "device")
# A file's header may state these.
SCALE_FIELDS = ("magnification", "microns_per_pixel")


class ImageKind(models.TextChoices):
    HISTOLOGY = "histology", _("Histology")
    PHOTOGRAPH = "photograph", _("Photograph")


class Images(ProjectQuerySet["Image"]):
    site_path = "case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        return Q(pk__in=member.user.annotation_tasks.values("image")) if member.is_blinded else Q()


class Image(models.Model):
    """One picture. Its coordinates are full-resolution pixels after EXIF rotation, from the top left."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    case = models.ForeignKey(Case, models.CASCADE, related_name="images")
    kind = models.CharField(_("kind"), max_length=20, choices=ImageKind)
    name = models.CharField(_("file"), max_length=255)
    sha256 = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    microns_per_pixel = models.FloatField(
        _("microns per pixel"), null=True, blank=True, validators=limits_of("microns_per_pixel")
    )
    magnification = models.FloatField(
        _("magnification"), null=True, blank=True, validators=limits_of("magnification")
    )
    device = models.CharField(_("camera or scanner"), max_length=120, blank=True)
    orientation = models.PositiveSmallIntegerField(default=1, help_text="The EXIF turn applied at import.")
    origin_x = models.IntegerField(default=0, help_text="Where our frame starts in a slide's level 0.")
    origin_y = models.IntegerField(default=0)
    pyramid = models.CharField(
        max_length=255,
        blank=True,
        db_index=True,
        help_text="Storage name of the normalised pyramid. Blank for a slide that keeps its own.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    added_by = added_by_field("images")

    objects = Images.as_manager()

    class Meta:
        ordering = ["pk"]
        # Not unique: one file under two patients is kept twice, for a curator to resolve.
        indexes = [models.Index("project", "sha256", name="images_by_content")]

    def __str__(self) -> str:
        return self.name

    @property
    def short_name(self) -> str:
        """Without its folders, for captions that would otherwise all be cut to the same words."""
        return self.name.rpartition("/")[2]


class ImageFiles(ProjectQuerySet["ImageFile"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"


class ImageFile(models.Model):
    """An original, byte for byte as it was uploaded. Of a slide's files, the first is the one to open."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    stored_as = models.CharField(max_length=255, db_index=True)

    objects = ImageFiles.as_manager()
