"""Users and their roles."""

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.errors import RefusedError
from core.models import Role, User

CREATED = Action("user_created", _("Created a user"))
CHANGED = Action("user_changed", _("Changed a user"))
PASSWORD_SET = Action("password_set", _("Set a password"))


@transaction.atomic
def create_user(username: str, role: str, password: str | None = None, *, by: User | None) -> User:
    """Without a password, the user can only use API tokens."""
    user = User(username=username, role=role)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise RefusedError("invalid_user", " ".join(error.messages)) from error
    user.save()
    CREATED.record(by, user.pk, user=user.username, role=role)
    return user


@transaction.atomic
def change_user(user: User, *, role: str, active: bool, by: User) -> None:
    admins = list(_signing_admins().select_for_update())
    if admins == [user] and (role != Role.ADMIN or not active):
        raise RefusedError("last_admin", str(_("Make another user an administrator first.")))
    user.role, user.is_active = role, active
    user.save(update_fields=["role", "is_active"])
    CHANGED.record(by, user.pk, user=user.username, role=role, active=active)


@transaction.atomic
def set_password(user: User, password: str, *, by: User) -> None:
    user.set_password(password)
    user.save(update_fields=["password"])
    PASSWORD_SET.record(by, user.pk, user=user.username)


def setup_key() -> str | None:
    """The secret in the link that `serve` prints, for as long as no administrator can sign in."""
    return (
        None
        if _signing_admins().exists()
        else salted_hmac("triagem.setup", "", algorithm="sha256").hexdigest()[:32]
    )


def _signing_admins() -> QuerySet[User]:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
