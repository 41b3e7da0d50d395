"""API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import ApiToken, User

ISSUED = Action("token_issued", _("Issued an API token"))
REVOKED = Action("token_revoked", _("Revoked an API token"))


@transaction.atomic
def issue_token(user: User, *, label: str = "", by: User | None = None) -> str:
    """Return a new token's secret, which cannot be read again."""
    secret = f"trg_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(user=user, label=label, hint=secret[:10], digest=digest_of(secret))
    ISSUED.record(by, token.pk, user=user.username)
    return secret


@transaction.atomic
def revoke_token(token: ApiToken, *, by: User | None) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        REVOKED.record(by, token.pk, user=token.user.username)


def usable_token(secret: str) -> ApiToken | None:
    usable = ApiToken.objects.filter(revoked_at=None, user__is_active=True).select_related("user")
    return usable.filter(digest=digest_of(secret)).first()


def user_for_token(secret: str) -> User | None:
    token = usable_token(secret)
    if token is None:
        return None
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > timedelta(minutes=1):  # Spares a write a request.
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
