"""Users, their roles and units, and the first administrator."""

from collections.abc import Iterable

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F, Q, QuerySet
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.errors import RefusedError
from core.models import AuditEntry, Role, SignInPolicy, Unit, User
from core.tokens import revoke_tokens_of
from core.units import confine_user

CREATED = Action("user_created", _("Created a user"))
CHANGED = Action("user_changed", _("Changed a user"))
PASSWORD_SET = Action("password_set", _("Set a password"))

NO_PASSWORD = _("This account uses single sign-on, and has no password here.")
WITH_PASSWORD = Q(issuer="") & ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)


@transaction.atomic
def create_user(
    username: str,
    role: str,
    password: str | None = None,
    *,
    by: User | None,
    email: str = "",
    units: Iterable[Unit] = (),
) -> User:
    """Create a user. One without a password can only use API tokens."""
    user = User(username=username, role=role, email=email)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise RefusedError("invalid_user", " ".join(error.messages)) from error
    user.save()
    CREATED.record(by, user.pk, user=user.username, role=role)
    confine_user(user, units, by=by)
    if password and role == Role.ADMIN:
        _close_setup()
    return user


@transaction.atomic
def change_user(
    user: User,
    *,
    role: str,
    active: bool,
    by: User | None,
    units: Iterable[Unit] | None = None,
    email: str | None = None,
) -> None:
    """Change a user's access. Units or an address that are not given stay as they are."""
    SignInPolicy.locked()
    user.refresh_from_db()
    was_last = list(_signing_admins()) == [user]
    if active != user.is_active:
        end_access(user, by=by)
    details = {"email_changed": True} if email not in (None, user.email) else {}
    user.role, user.is_active, user.email = role, active, user.email if email is None else email
    user.save(update_fields=["role", "is_active", "email"])
    CHANGED.record(by, user.pk, user=user.username, role=role, active=active, **details)
    if units is not None:
        confine_user(user, units, by=by)
    if was_last and not _signing_admins().exists():
        message = _(
            "Make another user an administrator first. "
            "One must remain who has a password and sees every unit."
        )
        raise RefusedError("last_admin", str(message))


@transaction.atomic
def set_password(user: User, password: str, *, by: User | None) -> None:
    if user.is_from_provider:
        raise RefusedError("from_provider", str(NO_PASSWORD))
    user.set_password(password)
    user.save(update_fields=["password"])
    PASSWORD_SET.record(by, user.pk, user=user.username)
    if user.role == Role.ADMIN:
        _close_setup()


def end_sessions(user: User) -> None:
    User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    user.refresh_from_db(fields=["session_epoch"])


def end_access(user: User, *, by: User | None) -> None:
    """End the user's sessions and revoke their tokens, so that none comes back with them."""
    end_sessions(user)
    revoke_tokens_of(user, by=by)


def setup_key() -> str | None:
    """Give the secret in the setup link that `serve` prints. None once an administrator could sign in."""
    if SignInPolicy.current().setup_closed:
        return None
    if _has_had_an_administrator():
        _close_setup()
        return None
    # No backup holds this date, so a link made for one database never opens a new or a restored one.
    created = MigrationRecorder.Migration.objects.filter(app="core").earliest("id").applied
    return salted_hmac("triagem.setup", created.isoformat(), algorithm="sha256").hexdigest()[:32]


def _has_had_an_administrator() -> bool:
    """Look for an administrator whom an earlier release, or one of Django's own commands, made."""
    could_sign_in = User.objects.filter(WITH_PASSWORD | Q(last_login__isnull=False), role=Role.ADMIN)
    managed_users = AuditEntry.objects.filter(action__in=[CREATED.code, CHANGED.code], actor__isnull=False)
    return could_sign_in.exists() or managed_users.exists()


def _close_setup() -> None:
    SignInPolicy.objects.update_or_create(pk=1, defaults={"setup_closed": True})


def _signing_admins() -> QuerySet[User]:
    """List the administrators of all units who have a password, and so do not depend on single sign-on."""
    return User.objects.filter(WITH_PASSWORD, role=Role.ADMIN, is_active=True, units=None)
