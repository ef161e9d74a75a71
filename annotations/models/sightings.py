from django.db import models

from annotations.models.records import Case
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User


class Sightings(ProjectQuerySet["Sighting"]):
    project_path = "case__project"
    site_path = "case__patient__site"


class Sighting(models.Model):
    """The first time that someone was shown a case's reference. What was seen stays seen."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="sightings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = Sightings.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("user", "case", name="one_sighting_per_user")]
