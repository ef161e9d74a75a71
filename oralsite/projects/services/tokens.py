"""API tokens. Each acts as its owner, and only its hash is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from oralsite.projects import audit
from oralsite.projects.models import ApiToken, User

PREFIX = "oralsite_"  # so that scanners of leaked secrets can know one
USE_NOTED_EVERY = timedelta(minutes=10)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def issue_token(*, user: User, name: str, days: int) -> str:
    token, expires_at = PREFIX + secrets.token_urlsafe(32), timezone.now() + timedelta(days=days)
    stored = ApiToken.objects.create(user=user, name=name, token_hash=hashed(token), expires_at=expires_at)
    audit.record("account.token_issued", project=None, actor=user, target=stored)
    return token


@transaction.atomic
def revoke_token(*, token: ApiToken) -> None:
    audit.record("account.token_revoked", project=None, actor=token.user, target=token)
    token.delete()


def owner_of(token: str) -> User | None:
    now = timezone.now()
    valid = ApiToken.objects.filter(token_hash=hashed(token), expires_at__gt=now, user__is_active=True)
    if (found := valid.select_related("user").first()) is None:
        return None
    if found.used_at is None or now - found.used_at > USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=found.pk).update(used_at=now)
    return found.user
