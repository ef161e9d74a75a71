from typing import Any, Self

from django.db import models

from annotations.models.images import Image
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project
from oralsite.projects.roles import Roles

# Version 1 was of the whole picture, glass included.
FINGERPRINT_VERSION = 2


class Fingerprints(ProjectQuerySet["Fingerprint"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"

    def outdated(self) -> Self:
        return self.filter(version__lt=FINGERPRINT_VERSION)


class Fingerprint(models.Model):
    """An image has one once it has been compared with the rest of its project."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="fingerprint")
    waves = models.BinaryField()
    version = models.PositiveSmallIntegerField(
        default=1, help_text="An older one is made again at the upgrade."
    )

    objects = Fingerprints.as_manager()


class DuplicatePairs(ProjectQuerySet["DuplicatePair"]):
    site_path = "first__case__patient__site"

    def visible_to(self, user: Any, roles: Roles | None = None) -> Self:
        """A pair tells of both its images, so it takes the right to see both."""
        return super().visible_to(user, roles).filter(second__in=Image.objects.visible_to(user, roles))

    def copies(self) -> Self:
        return self.filter(is_copy=True, dismissed=False)


class DuplicatePair(models.Model):
    """Two images that look alike. Whether that matters follows from their cases as they are now."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="duplicate_pairs")
    first = models.ForeignKey(Image, models.CASCADE, related_name="+")
    second = models.ForeignKey(Image, models.CASCADE, related_name="+")
    similarity = models.FloatField()
    is_copy = models.BooleanField(
        null=True, help_text="Their fine detail is the same too. Empty until that has been compared."
    )
    dismissed = models.BooleanField(default=False, help_text="A curator said that they are not duplicates.")

    objects = DuplicatePairs.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("first", "second", name="one_pair_per_two_images")]

    @property
    def images(self) -> tuple[Image, Image]:
        return self.first, self.second

    @property
    def is_identical(self) -> bool:
        return self.first.sha256 == self.second.sha256
