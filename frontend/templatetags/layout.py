"""Tags that every template has, without loading them."""

from dataclasses import dataclass
from datetime import timedelta

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.translation import gettext as _

from oralsite.projects import roles
from oralsite.projects.models import Project, User

register = template.Library()


@dataclass(frozen=True)
class Abilities:
    see_cases: bool
    see_results: bool
    draw: bool
    review: bool
    curate: bool
    manage: bool


@register.simple_tag
def icon(name: str) -> str:
    """A Tabler icon. The build finds the names in the templates, so write them out there."""
    sprite = static("bundle/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def abilities(user: User, project: Project) -> Abilities:
    """Which links and buttons to show. Access itself is decided by `visible_to`."""
    member = user.memberships.get(project=project)
    return Abilities(
        see_cases=member.holds(roles.SEE_CASES) and not member.is_blinded,
        see_results=member.holds(roles.SEE_RESULTS) and member.site_id is None,
        draw=member.holds(roles.DRAW),
        review=member.holds(roles.REVIEW),
        curate=member.holds(roles.CURATE),
        manage=member.holds(roles.MANAGE),
    )


@register.filter
def roughly(duration: timedelta) -> str:
    seconds = duration.total_seconds()
    if seconds < 90:
        return _("%(count)d s") % {"count": max(1, round(seconds))}
    if seconds < 90 * 60:
        return _("%(count)d min") % {"count": round(seconds / 60)}
    return _("%(count).1f h") % {"count": seconds / 3600}
