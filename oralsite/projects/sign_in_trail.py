"""Puts what django-allauth does to accounts into the audit trail, which it can only be told by signals."""

from functools import partial
from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.contrib.auth import signals as auth

from oralsite.projects import audit
from oralsite.projects.models import User

ACTIONS = {
    "account.signed_in": auth.user_logged_in,
    "account.signed_out": auth.user_logged_out,
    "account.password_changed": account.password_changed,
    "account.password_reset": account.password_reset,
    "account.second_step_added": mfa.authenticator_added,
    "account.second_step_removed": mfa.authenticator_removed,
    "account.second_step_failed": mfa.authentication_failed,
}


def connect() -> None:
    for action, signal in ACTIONS.items():
        signal.connect(partial(_record, action), weak=False)
    auth.user_login_failed.connect(_record_failure)


def _record(action: str, user: User | None = None, authenticator: Any = None, **_: Any) -> None:
    # Recovery codes come and go with the authenticator app.
    accompanies = getattr(authenticator, "type", "") == "recovery_codes" and not action.endswith("failed")
    if user and not accompanies:
        audit.record(action, project=None, actor=user, target=user)


def _record_failure(credentials: dict[str, str], **_: Any) -> None:
    """Only for a real account: what else is typed there is often a password."""
    _record(
        "account.sign_in_failed",
        User.objects.filter(username__iexact=credentials.get("username", "")).first(),
    )
