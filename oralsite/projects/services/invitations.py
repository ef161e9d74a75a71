"""Accounts are made only through links that work once. Only a link's hash is stored."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Invitation, Project, Site, User
from oralsite.projects.roles import Role
from oralsite.projects.services.members import check_grant, set_member
from oralsite.projects.services.tokens import hashed
from oralsite.refusal import Refusal

VALID_FOR = timedelta(days=14)


@transaction.atomic
def invite(*, project: Project, roles: Sequence[str], site: Site | None, note: str, actor: User) -> str:
    """Return the token of a new invitation."""
    check_grant(roles, site)
    invitation, token = _issue(project=project, roles=list(roles), site=site, note=note, created_by=actor)
    audit.record("invitation.created", project=project, actor=actor, target=invitation, roles=list(roles))
    return token


@transaction.atomic
def invite_first_account() -> str | None:
    """A fresh token for the administrator's account, or None once that exists."""
    Invitation.objects.filter(project=None).delete()
    if User.objects.filter(is_superuser=True).exists():
        return None
    return _issue(project=None)[1]


@transaction.atomic
def withdraw(*, invitation: Invitation, actor: User) -> None:
    audit.record("invitation.withdrawn", project=invitation.project, actor=actor, target=invitation)
    invitation.delete()


def open_invitation(token: str) -> Invitation | None:
    return Invitation.objects.filter(token_hash=hashed(token), expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept_as_new_user(
    *, invitation: Invitation, username: str, name: str, password: str, email: str = ""
) -> User:
    _use_up(invitation)
    user = User.objects.create_user(
        username=username, password=password, name=name, email=email, is_superuser=invitation.project is None
    )
    _grant(invitation, user)
    return user


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    _use_up(invitation)
    _grant(invitation, user)


def _use_up(invitation: Invitation) -> None:
    deleted, _kinds = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Refusal(_("This link has already been used. If that was you, sign in."))


def _grant(invitation: Invitation, user: User) -> None:
    """A member keeps their roles and gains the invitation's."""
    if invitation.project is None:
        for project in Project.objects.all():
            set_member(project=project, user=user, roles=[Role.LEAD], site=None, actor=user)
        return
    roles, site = invitation.roles, invitation.site
    if held := user.memberships.filter(project=invitation.project).first():
        if held.site != site and Role.LEAD not in roles:
            raise Refusal(
                _("You already belong to this project with other sites. Ask a lead to change that.")
            )
        roles = [*roles, *held.roles]
    set_member(project=invitation.project, user=user, roles=roles, site=site, actor=user)


def _issue(**fields: Any) -> tuple[Invitation, str]:
    token = secrets.token_urlsafe(24)
    expires_at = timezone.now() + VALID_FOR
    return Invitation.objects.create(token_hash=hashed(token), expires_at=expires_at, **fields), token
