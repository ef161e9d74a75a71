from django.db import models

from annotations.models import Patient
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import User
from oralsite.projects.roles import SEE_RESULTS


class Locks(ProjectQuerySet["Lock"]):
    project_path = "patient__project"
    roles = SEE_RESULTS


class Lock(models.Model):
    """A test patient. No dataset frozen from now on trains or tunes on them."""

    patient = models.OneToOneField(Patient, models.CASCADE, related_name="lock")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Locks.as_manager()
