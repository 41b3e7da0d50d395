"""API tokens."""

import hashlib
import secrets
import uuid
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import ApiToken, User

ISSUED = Action("token_issued", _("Issued an API token"))
REVOKED = Action("token_revoked", _("Revoked an API token"))

MOST_DAYS = 3650


@transaction.atomic
def issue_token(
    user: User,
    *,
    label: str = "",
    by: User | None = None,
    days: int | None = None,
    form_key: uuid.UUID | None = None,
) -> str:
    """Return a new token's secret, which cannot be read again. Without `days`, it never expires."""
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise RefusedError("invalid_expiry", _("A token lasts from 1 to %d days.") % MOST_DAYS)
    secret = f"trg_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=days) if days else None
    values = {"user": user, "label": label, "hint": secret[:10], "digest": digest_of(secret)}
    token, created = ApiToken.objects.get_or_create(
        form_key=form_key or uuid.uuid4(), defaults={**values, "expires_at": expires_at}
    )
    if not created:
        message = _(
            "This form has already issued “%(token)s”. If you did not copy it, revoke it and issue another."
        )
        raise ConflictError("already_issued", message % {"token": token})
    ISSUED.record(by, token.pk, user=user.username, **({"days": days} if days else {}))
    return secret


@transaction.atomic
def revoke_token(token: ApiToken, *, by: User | None) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        REVOKED.record(by, token.pk, user=token.user.username)


def revoke_tokens_of(user: User, *, by: User | None) -> None:
    for token in user.tokens.filter(revoked_at=None):
        revoke_token(token, by=by)


def usable_token(secret: str) -> ApiToken | None:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    usable = ApiToken.objects.filter(unexpired, revoked_at=None, user__is_active=True).select_related("user")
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
