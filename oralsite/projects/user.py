"""An account. The access rule needs it and the other models need that rule, so it stands below both."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _

from oralsite.projects.roles import MANAGE


class User(AbstractUser):
    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    name = models.CharField(_("name"), max_length=150)
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or self.username

    @property
    def can_create_projects(self) -> bool:
        """Administrators, and whoever leads a project other than the demo's."""
        memberships = self.memberships.filter(project__synthetic=False)
        return self.is_superuser or any(membership.holds(MANAGE) for membership in memberships)
