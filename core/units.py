"""Units, and confining users to them."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.models import Unit, User
from core.text import fold, storable

CREATED = Action("unit_created", gettext_lazy("Created a unit"))
CONFINED = Action("user_confined", gettext_lazy("Changed a user's units"))

LONGEST_NAME = 200


def unit_key(name: str) -> str:
    """Reduce a unit's name for comparing, without case, accents or doubled spaces."""
    return " ".join(fold(storable(name)).split())


def clean_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not unit_key(name):
        raise RefusedError("invalid_unit", _("Type the unit."))
    if len(name) > LONGEST_NAME:
        raise RefusedError("invalid_unit", _("A unit's name has at most %d characters.") % LONGEST_NAME)
    return name


def find_unit(name: str) -> Unit | None:
    return Unit.objects.filter(key=unit_key(name)).first()


def unit_named(name: str, *, by: User | None) -> Unit:
    """Find the unit whatever the case and accents, or create it."""
    name = clean_name(name)
    if unit := find_unit(name):  # Without a transaction, which on SQLite would wait for the write lock.
        return unit
    with transaction.atomic():
        unit, created = Unit.objects.get_or_create(key=unit_key(name), defaults={"name": name})
        if created:
            CREATED.record(by, unit.pk)
    return unit


@transaction.atomic
def confine_user(user: User, units: Iterable[Unit], *, by: User | None) -> None:
    """Let the user see only these units' documents. With none, the user sees every document."""
    wanted = sorted({unit.pk for unit in units})
    if wanted != sorted(user.units.values_list("pk", flat=True)):
        user.units.set(wanted)
        CONFINED.record(by, user.pk, user=user.username, units=wanted)
    vars(user).pop("unit_names", None)
