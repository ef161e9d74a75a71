"""An archive holds every site's patients and every read, so few may write or import one."""

from oralsite.projects.models import Project, User
from oralsite.projects.roles import MANAGE


def leads_whole_project(user: User, project: Project) -> bool:
    member = user.memberships.get(project=project)
    return member.holds(MANAGE) and member.site_id is None
