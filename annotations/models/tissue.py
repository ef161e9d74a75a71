from typing import Self

from django.db import models
from django.db.models import F, Q

from annotations.models.images import Image
from oralsite.projects.access import ProjectQuerySet

# Raise it with any change to the rule: tissue is then found again. Frozen datasets keep their samples.
TISSUE_VERSION = 1
TISSUE_JOB = "tissue"


class Tissues(ProjectQuerySet["Tissue"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"

    def current(self) -> Self:
        """Found by today's rule, at the image's present scale."""
        same_scale = Q(microns_per_pixel=F("image__microns_per_pixel")) | Q(
            microns_per_pixel=None, image__microns_per_pixel=None
        )
        return self.filter(same_scale, version=TISSUE_VERSION)


class Tissue(models.Model):
    """What the rule found on a histology image, and what corrections make of it. A photograph needs none."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="tissue")
    version = models.PositiveSmallIntegerField(default=TISSUE_VERSION)
    microns_per_pixel = models.FloatField(null=True, help_text="The image's scale when this was found.")
    mask = models.BinaryField()
    area = models.PositiveBigIntegerField(help_text="In square pixels.")
    sharpness = models.FloatField(null=True, help_text="Empty where there is too little tissue to tell.")
    unreadable = models.BooleanField(default=False, help_text="Its pixels could not be read, so it has none.")
    corrected_mask = models.BinaryField(null=True, help_text="With the correction in force, if there is one.")
    corrected_area = models.PositiveBigIntegerField(null=True)

    objects = Tissues.as_manager()


class TissuesTiles(ProjectQuerySet["TissueTiles"]):
    project_path = "tissue__image__project"
    site_path = "tissue__image__case__patient__site"


class TissueTiles(models.Model):
    """Which tiles of one side hold tissue, corrections applied. Any change to the tissue deletes it."""

    tissue = models.ForeignKey(Tissue, models.CASCADE, related_name="tiles")
    side = models.PositiveIntegerField(help_text="Of a tile, in the image's own pixels.")
    packed = models.BinaryField()
    count = models.PositiveIntegerField()

    objects = TissuesTiles.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("tissue", "side", name="one_tiling_for_a_side")]
