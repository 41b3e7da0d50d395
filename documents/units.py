"""Which unit a document goes into, and what renaming, merging and removing a unit does to documents."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, ForbiddenError, RefusedError
from core.models import Unit, User
from core.units import clean_name, find_unit, unit_key, unit_named
from documents.access import visible
from documents.hooks import UNIT_RENAMED
from documents.models import Document

RENAMED = Action("unit_renamed", gettext_lazy("Renamed a unit"))
MERGED = Action("unit_merged", gettext_lazy("Merged a unit into another"))
REMOVED = Action("unit_removed", gettext_lazy("Removed a unit"))


def unit_for(name: str, by: User | None) -> str:
    """The stored spelling of the unit that a user gives a document. A new name creates its unit.

    A confined user can name only their own, and need not if they have just one.
    """
    key = unit_key(name)
    if by is None or not by.is_confined:
        return unit_named(name, by=by).name if key else ""
    own = {unit_key(own): own for own in by.unit_names}
    if key in own or (not key and len(own) == 1):
        return own.get(key, by.unit_names[0])
    message = _("Choose one of your units: %(units)s.") % {"units": ", ".join(by.unit_names)}
    raise ForbiddenError("not_your_unit", message) if key else RefusedError("unit_required", message)


def stored_copy(sha256: str, unit: str, by: User | None) -> Document | None:
    """Find and lock the document that already has these bytes, for this sender and unit.

    Until some user is confined, units are only labels, and the same bytes are one document.
    """
    copies = list(visible(by, Document.with_binned).select_for_update().filter(sha256=sha256).order_by("pk"))
    if copies and unit and Unit.objects.filter(users__isnull=False).exists():
        copies = [copy for copy in copies if copy.unit in (unit, "")]
    return min(copies, key=lambda c: (c.unit != unit, bool(c.binned_at), c.uploaded_at), default=None)


@transaction.atomic
def rename_unit(unit: Unit, name: str, *, by: User) -> None:
    name = clean_name(name)
    _lock(unit)
    if (other := find_unit(name)) and other != unit:
        message = _("“%(name)s” already exists. Merge the two, or choose another name.")
        raise ConflictError("unit_exists", message % {"name": other})
    if name != (old := unit.name):
        unit.name, unit.key = name, unit_key(name)
        unit.save()
        _move_documents(old, name)
        RENAMED.record(by, unit.pk)


@transaction.atomic
def merge_unit(unit: Unit, target: Unit, *, by: User) -> None:
    """Give the unit's documents and users to the target. The users of each then see the documents of both."""
    if unit == target:
        raise RefusedError("same_unit", _("Choose another unit."))
    _lock(unit, target)
    target.users.add(*unit.users.all())
    unit.group_mappings.update(unit=target)
    moved = _move_documents(unit.name, target.name)
    MERGED.record(by, unit.pk, into=target.pk, documents=moved)
    unit.delete()


@transaction.atomic
def remove_unit(unit: Unit, *, by: User) -> None:
    """Remove an unused unit. Taking it from a user could leave them with no restriction at all."""
    _lock(unit)
    pk = unit.pk
    if Document.with_binned.filter(unit=unit.name).exists() or not _delete_if_unassigned(unit):
        raise ConflictError("unit_in_use", _("This unit is still in use. Merge it into another instead."))
    REMOVED.record(by, pk)


def drop_emptied_units(erased: Sequence[Document]) -> None:
    """Remove the units that only these documents used, since a typed name may be a person's."""
    staying = Document.with_binned.exclude(pk__in=[document.pk for document in erased])
    emptied = [name for name in {one.unit for one in erased} if not staying.filter(unit=name).exists()]
    for unit in Unit.objects.select_for_update().filter(name__in=emptied):
        _delete_if_unassigned(unit)


def _delete_if_unassigned(unit: Unit) -> bool:
    if not unit.users.exists():
        with suppress(ProtectedError):
            return bool(unit.delete())
    return False


def _lock(*units: Unit) -> None:
    for unit in sorted(units, key=lambda unit: unit.pk):
        try:
            unit.refresh_from_db(from_queryset=Unit.objects.select_for_update())
        except Unit.DoesNotExist:
            raise ConflictError("unit_gone", _("That unit was merged or removed meanwhile.")) from None


def _move_documents(old: str, new: str) -> int:
    moved = Document.with_binned.filter(unit=old).update(unit=new)
    for hook in UNIT_RENAMED:
        hook(old, new)
    return moved
