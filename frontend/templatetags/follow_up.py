"""Follow-up on pages of the records."""

from django import template

from frontend.pages.follow_up.editing import card
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS

register = template.Library()
register.filter("follow_up_of", card)


@register.filter
def sees_follow_up(user: User, project: Project) -> bool:
    return user.memberships.get(project=project).holds(SEE_RESULTS)
