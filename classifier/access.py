from typing import Any

from django.db.models import QuerySet

from oralsite.projects.models import Project
from oralsite.projects.roles import Roles


def whole_projects(user: Any, roles: Roles) -> QuerySet[Project]:
    """Experiments pool every site, so a member confined to one can neither list nor start them."""
    projects = Project.objects.visible_to(user, roles)
    return projects.filter(memberships__user=user.pk, memberships__site=None)
