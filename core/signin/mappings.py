"""From the provider's groups to a role and units."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.errors import ConflictError, ForbiddenError, RefusedError
from core.models import GroupMapping, Role, Unit, User
from core.signin.claims import Person

ADDED = Action("mapping_added", _("Mapped a group"))
REMOVED = Action("mapping_removed", _("Removed a group’s mapping"))

MOST_MAPPINGS = 2000
ROLES_BY_RANK = (Role.ADMIN, Role.ARCHIVIST, Role.STAFF)


@dataclass(frozen=True)
class Grant:
    role: str
    units: frozenset[Unit]  # Empty only where a mapping says "all units".


def grant_for(person: Person) -> Grant:
    """Work out a person's role and units from their groups: the highest role that has units. Or refuse.

    Units that are mapped together with one role never widen another.
    """
    mappings = GroupMapping.objects.select_related("unit")
    own = [mapping for mapping in mappings if (mapping.kind, mapping.name) in person.memberships]
    roles = [role for role in ROLES_BY_RANK if any(mapping.role == role for mapping in own)]
    for role in roles:
        fitting = [mapping for mapping in own if mapping.role in (role, "")]
        if any(mapping.all_units for mapping in fitting):
            return Grant(role, frozenset())
        if units := frozenset(mapping.unit for mapping in fitting if mapping.unit):
            return Grant(role, units)
    if person.groups_left_out:
        message = _(
            "You are in too many groups for the provider to list them. Ask an administrator to use "
            "app roles, or to send only the groups that are assigned to Triagem."
        )
        raise ForbiddenError("too_many_groups", str(message))
    if roles:
        raise ForbiddenError("no_unit", str(_("None of your groups has a unit here. Ask an administrator.")))
    raise ForbiddenError("no_role", str(_("None of your groups has a role here. Ask an administrator.")))


@transaction.atomic
def add_mapping(
    kind: str,
    name: str,
    *,
    role: str = "",
    unit: Unit | None = None,
    all_units: bool = False,
    by: User | None,
) -> GroupMapping:
    if not (role or unit or all_units):
        raise RefusedError("empty_mapping", str(_("Choose a role, a unit or both.")))
    if GroupMapping.objects.count() >= MOST_MAPPINGS:
        raise RefusedError("too_many_mappings", _("There can be at most %d mappings.") % MOST_MAPPINGS)
    name = name if kind == GroupMapping.Kind.GROUP else name.lower()
    values = {"kind": kind, "name": name, "role": role, "unit": unit, "all_units": all_units}
    if GroupMapping.objects.filter(**values).exists():
        raise ConflictError("mapping_exists", str(_("This mapping already exists.")))
    mapping = GroupMapping.objects.create(**values)
    _record(ADDED, mapping, by)
    return mapping


@transaction.atomic
def remove_mapping(mapping: GroupMapping, *, by: User | None) -> None:
    _record(REMOVED, mapping, by)
    mapping.delete()


def _record(action: Action, mapping: GroupMapping, by: User | None) -> None:
    units = [mapping.unit_id] if mapping.unit_id else []
    action.record(by, mapping.pk, role=mapping.role, units=units, all_units=mapping.all_units)
