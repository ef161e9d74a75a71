"""Two-step sign-in, and what an administrator can do for someone who is locked out or has left."""

from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal


def has_totp(user: Any) -> bool:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists()


def lacks_required_totp(user: Any) -> bool:
    required = user.is_authenticated and user.memberships.filter(project__require_totp=True).exists()
    return required and not has_totp(user)


@transaction.atomic
def set_totp_required(*, project: Project, required: bool, actor: User) -> None:
    Project.objects.filter(pk=project.pk).update(require_totp=required)
    audit.record("project.second_step_set", project=project, actor=actor, target=project, required=required)


def reset_path(*, user: User, actor: User | None) -> str:
    """Of a page that sets a new password, once."""
    audit.record("account.reset_link_made", project=None, actor=actor, target=user)
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=key)


@transaction.atomic
def remove_totp(*, user: User, actor: User | None) -> None:
    Authenticator.objects.filter(user=user).delete()
    audit.record("account.second_step_removed", project=None, actor=actor, target=user)


@transaction.atomic
def set_active(*, user: User, active: bool, actor: User) -> None:
    if user == actor:
        raise Refusal(_("You cannot close your own account."))
    User.objects.filter(pk=user.pk).update(is_active=active)
    if not active:
        user.tokens.all().delete()
        user.invitations.all().delete()
        for session in Session.objects.iterator():
            if session.get_decoded().get(SESSION_KEY) == str(user.pk):
                session.delete()
    audit.record("account.reopened" if active else "account.closed", project=None, actor=actor, target=user)
