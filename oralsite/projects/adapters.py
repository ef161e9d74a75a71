"""How django-allauth is held to our rules: accounts only by invitation, and secrets never in clear."""

import time
from base64 import urlsafe_b64encode
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from oralsite.projects.models import Invitation, User
from oralsite.projects.services import invitations

INVITATION = "invitation"  # in the session of someone who has opened one
SIGNED_IN_AT = "signed_in_at"
FRESH_SECONDS = 300


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[SIGNED_IN_AT] = time.time()

    def is_reauthentication_required(self, **context: Any) -> bool:
        """Before anything that would let a borrowed session keep the account, unless it has just begun."""
        return time.time() - self.request.session.get(SIGNED_IN_AT, 0) > FRESH_SECONDS

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, str]]:
        # Someone who signs in only through a provider has no password to give.
        again = {"id": "sign-in", "description": _("Sign in again"), "url": reverse("account_logout")}
        return super().get_reauthentication_methods(user) or [again]


class TotpAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return _cipher().decrypt(encrypted_text.encode()).decode()


class OidcAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return _invitation(request) is not None

    def is_auto_signup_allowed(self, request: HttpRequest, sociallogin: Any) -> bool:
        return True

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("account")

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        user = sociallogin.user
        user.email, user.username = data.get("email") or "", data.get("username") or ""
        user.name = (data.get("name") or user.username or user.email)[:150]
        return user

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        user = super().save_user(request, sociallogin, form)
        invitations.accept(invitation=_invitation(request) or Invitation(pk=0), user=user)
        return user


def secret_key_fits() -> bool:
    """Whether this host's key is the one that encrypted the second steps."""
    try:
        for one in Authenticator.objects.filter(type=Authenticator.Type.TOTP):
            _cipher().decrypt(one.data["secret"].encode())
    except InvalidToken:
        return False
    return True


def _invitation(request: HttpRequest) -> Invitation | None:
    found = invitations.open_invitation(request.session.get(INVITATION, ""))
    return found if found and found.project_id else None


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("totp", "key", algorithm="sha256").digest()))
