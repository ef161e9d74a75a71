"""Which links and buttons a member is shown. Access itself is decided by `visible_to`."""

from dataclasses import dataclass

from oralsite.projects import roles
from oralsite.projects.models import Project, User


@dataclass(frozen=True)
class Abilities:
    see_cases: bool
    see_results: bool
    draw: bool
    review: bool
    curate: bool
    manage: bool


def abilities(user: User, project: Project) -> Abilities:
    member = user.memberships.get(project=project)
    return Abilities(
        see_cases=member.holds(roles.SEE_CASES) and not member.is_blinded,
        see_results=member.holds(roles.SEE_RESULTS) and member.site_id is None,
        draw=member.holds(roles.DRAW),
        review=member.holds(roles.REVIEW),
        curate=member.holds(roles.CURATE),
        manage=member.holds(roles.MANAGE),
    )
