from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Membership, Project, Site, User
from oralsite.projects.roles import MANAGE, Role
from oralsite.refusal import Refusal


def check_grant(roles: Sequence[str], site: Site | None) -> None:
    if not roles:
        raise Refusal(_("Choose at least one role."))
    if site and Role.LEAD in roles:
        raise Refusal(_("A lead runs the whole project and cannot be confined to one site."))


@transaction.atomic
def set_member(
    *, project: Project, user: User, roles: Sequence[str], site: Site | None, actor: User | None
) -> Membership:
    check_grant(roles, site)
    if Role.LEAD not in roles:
        _step_down(project, user)
    ordered = [role.value for role in Role if role in roles]
    membership, _created = Membership.objects.update_or_create(
        project=project, user=user, defaults={"roles": ordered, "site": site}
    )
    audit.record("member.set", project=project, actor=actor, target=user, roles=ordered)
    return membership


@transaction.atomic
def remove_member(*, membership: Membership, actor: User) -> None:
    _step_down(membership.project, membership.user)
    audit.record("member.removed", project=membership.project, actor=actor, target=membership.user)
    membership.delete()


def _step_down(project: Project, user: User) -> None:
    """Their open invitations go too, or they could let themselves back in."""
    leads = [m.user_id for m in project.memberships.select_for_update() if m.holds(MANAGE)]
    if leads == [user.pk]:
        raise Refusal(_("A project needs a lead. Make someone else a lead first."))
    project.invitations.filter(created_by=user).delete()
