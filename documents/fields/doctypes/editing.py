"""Change document types, their members and their checks. Types span all units, so this needs them all."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import fold, storable
from documents.fields.doctypes.following import EQUIP, PRUNE, follow_choice, follow_type
from documents.fields.doctypes.models import (
    LONGEST_TYPE_NAME,
    NO_ROLE,
    NUMERIC,
    ROLE_TYPES,
    TABLE,
    Check,
    DocumentType,
    Holding,
    Member,
    Role,
    Typing,
)
from documents.fields.models import LONGEST_NAME
from documents.fields.naming import require_type, type_code, type_differs
from models_registry.classes import slug_of
from models_registry.models import TemplateClass

TYPE_SAVED = Action("document_type_saved", gettext_lazy("Created or renamed a document type"))
TYPE_REMOVED = Action("document_type_removed", gettext_lazy("Removed a document type"))
TYPE_CHOSEN = Action("document_type_chosen", gettext_lazy("Chose a template's document type"))
MEMBER_SAVED = Action("type_member_saved", gettext_lazy("Set a document type's field or table"))
MEMBER_REMOVED = Action("type_member_removed", gettext_lazy("Removed a document type's field or table"))
MEMBERS_TRIED = Action("type_members_tried", gettext_lazy("Asked for the fields that a template lacked"))
ROLES_SET = Action("type_roles_set", gettext_lazy("Said what a document type's fields mean"))
CHECK_SAVED = Action("check_saved", gettext_lazy("Set a document type's check"))
CHECK_REMOVED = Action("check_removed", gettext_lazy("Removed a document type's check"))

MOST_TYPES, MOST_MEMBERS, MOST_CHECKS, MOST_TERMS = 1000, 200, 20, 20
TOLERANCE = "0.01"


@transaction.atomic
def save_type(name: str, document_type: DocumentType | None = None, *, by: User | None) -> DocumentType:
    """Create a type, or rename one."""
    require_every_unit(by)
    name = _cleaned(name, LONGEST_TYPE_NAME)
    if not document_type and DocumentType.objects.count() >= MOST_TYPES:
        raise RefusedError(
            "too_many", _("There are at most %(count)d document types.") % {"count": MOST_TYPES}
        )
    document_type = _locked(document_type) if document_type else DocumentType()
    if other := DocumentType.objects.filter(key=slug_of(name)).exclude(pk=document_type.pk).first():
        message = _("The document type “%(name)s” already exists. Choose it on a template's page.")
        raise ConflictError("type_exists", message % {"name": other})
    document_type.name, document_type.key, document_type.kept = name, slug_of(name), True
    document_type.save()
    TYPE_SAVED.record(by, document_type=document_type.pk)
    follow_type(document_type)
    return document_type


@transaction.atomic
def remove_type(document_type: DocumentType, *, by: User) -> None:
    require_every_unit(by)
    typings = _locked(document_type).typings
    taught = Holding.objects.filter(
        template_class__in=typings.values("template_class"), state=Holding.State.OWN
    )
    if typings.filter(chosen=True).exists() or taught.exists():
        raise ConflictError("type_in_use", _("Give this type's templates another type first."))
    TYPE_REMOVED.record(by, document_type=document_type.pk)
    follow_type(document_type)
    document_type.delete()


@transaction.atomic
def choose_type(
    node: TemplateClass, document_type: DocumentType | None, *, by: User | None, automatic: bool = False
) -> None:
    """Give a template, and those below it, a type or none. Or let its place in the tree decide again."""
    TemplateClass.with_merged.select_for_update(no_key=True).get(pk=node.pk)
    typing = Typing.objects.filter(template_class=node).first() or Typing(template_class=node)
    if automatic:
        Typing.objects.filter(template_class=node).update(chosen=False)
    else:
        before = typing.document_type_id
        typing.document_type, typing.chosen = document_type and _locked(document_type), True
        typing.save()
        if before and before != typing.document_type_id:
            PRUNE.enqueue(before)
    TYPE_CHOSEN.record(
        by, node.pk, template=node.path, document_type=document_type and document_type.pk, automatic=automatic
    )
    follow_choice(node)
    if document_type:
        follow_type(document_type)


@transaction.atomic
def try_members(node: TemplateClass, *, by: User) -> None:
    """Lend a template its type's fields and tables, those that were removed from it included."""
    Holding.objects.filter(template_class=node, state=Holding.State.GIVEN_UP).delete()
    MEMBERS_TRIED.record(by, node.pk, template=node.path)
    EQUIP.enqueue(node.pk)


@transaction.atomic
def save_member(
    document_type: DocumentType, name: str, type: str, *, required: bool, by: User | None
) -> Member:
    """Add a field, or say whether a field or table is required. A table is added by teaching it."""
    require_every_unit(by)
    name, type = _cleaned(name, LONGEST_NAME), type_code(type)
    members = list(_locked(document_type).members.all())
    member = next((one for one in members if one.identity == (fold(name), type)), None)
    if member is None:
        _check_new_field(members, name, type)
        member = Member(document_type=document_type, name=name, type=type)
    member.required, member.kept, member.removed = required, True, False
    member.save()
    MEMBER_SAVED.record(by, document_type=document_type.pk, member=member.pk, required=required)
    follow_type(document_type)
    return member


@transaction.atomic
def remove_member(member: Member, *, by: User) -> None:
    """Stop lending a field or table. The templates that taught it keep it, with their values."""
    require_every_unit(by)
    document_type = _locked(member.document_type)
    if check := next((one for one in document_type.checks.all() if one.uses(member)), None):
        raise ConflictError("member_in_use", _("Remove the check “%(check)s” first.") % {"check": check})
    Member.objects.filter(pk=member.pk).update(removed=True)
    MEMBER_REMOVED.record(by, document_type=document_type.pk, member=member.pk)
    follow_type(document_type)
    PRUNE.enqueue(document_type.pk)


@transaction.atomic
def set_roles(document_type: DocumentType, roles: Mapping[int, str], *, by: User | None) -> None:
    """Give fields, by their members' ids, a role or `NO_ROLE`. With "", a field's role is guessed again."""
    require_every_unit(by)
    members = _locked(document_type).members.filter(removed=False).in_bulk()
    for pk, role in roles.items():
        if pk not in members:
            raise ConflictError("gone", _("That has been removed meanwhile. Reload the page."))
        member = members[pk]
        if role not in ("", NO_ROLE, *roles_for(member)):
            message = _("The field “%(name)s” has the type %(type)s, and cannot have that meaning.")
            raise RefusedError("invalid_role", message % {"name": member, "type": member.get_type_display()})
        member.role = role
    Member.objects.bulk_update([members[pk] for pk in roles], ["role"])
    ROLES_SET.record(by, document_type=document_type.pk, roles={str(pk): role for pk, role in roles.items()})


def roles_for(member: Member) -> list[Role]:
    return [role for role, types in ROLE_TYPES.items() if member.type in types]


@transaction.atomic
def save_check(
    document_type: DocumentType,
    total: str,
    *,
    by: User | None,
    table: str = "",
    column: str = "",
    add: Sequence[str] = (),
    subtract: Sequence[str] = (),
    tolerance: str = TOLERANCE,
    replacing: Check | None = None,
) -> Check:
    """The rows of `column`, plus the fields in `add`, less those in `subtract`, must give `total`."""
    require_every_unit(by)
    members = list(_locked(document_type).members.filter(removed=False))
    others = [other for other in document_type.checks.all() if other != replacing]
    if len(others) >= MOST_CHECKS or len(add) + len(subtract) > MOST_TERMS:
        message = _("A document type has at most %(checks)d checks, each of at most %(fields)d fields.")
        raise RefusedError("too_many", message % {"checks": MOST_CHECKS, "fields": MOST_TERMS})
    check = Check(
        pk=replacing.pk if replacing else None, document_type=document_type, tolerance=_tolerance(tolerance)
    )
    check.total = _amount(members, total)
    check.add, check.subtract = ([_amount(members, name) for name in names] for names in (add, subtract))
    if table or column:
        check.table, check.column = _column(members, table, column)
    names = [check.total, *check.add, *check.subtract]
    if not check.table and not check.add:
        raise RefusedError("invalid_check", _("Choose a column, or at least one field to add."))
    if len(set(names)) < len(names):
        raise RefusedError("invalid_check", _("A field can appear only once in a check."))
    if any(_meaning(other) == _meaning(check) for other in others):
        raise ConflictError("check_exists", _("This document type already has that check."))
    check.save()
    Member.objects.filter(pk__in=[one.pk for one in members if check.uses(one)]).update(kept=True)
    CHECK_SAVED.record(by, document_type=document_type.pk, check=check.pk)
    follow_type(document_type)
    return check


@transaction.atomic
def remove_check(check: Check, *, by: User) -> None:
    require_every_unit(by)
    CHECK_REMOVED.record(by, document_type=check.document_type_id, check=check.pk)
    follow_type(check.document_type)
    check.delete()


def _locked(document_type: DocumentType) -> DocumentType:
    if locked := DocumentType.objects.select_for_update().filter(pk=document_type.pk).first():
        return locked
    raise ConflictError("type_removed", _("That document type has been removed meanwhile."))


def _cleaned(typed: str, longest: int) -> str:
    name = " ".join(storable(typed).split())
    if len(name) > longest or not any(char.isalnum() for char in slug_of(name)):
        message = _("A name needs a letter or a digit, and has at most %(length)d characters.")
        raise RefusedError("invalid_name", message % {"length": longest})
    return name


def _check_new_field(members: Sequence[Member], name: str, type: str) -> None:
    if type == TABLE:
        raise RefusedError("no_table", _("A table joins the type when it is taught on a document."))
    require_type(type)
    if known := next(
        (one for one in members if one.identity.slot == (fold(name), False) and not one.removed), None
    ):
        raise type_differs(known.name, known.type)
    if len(members) >= MOST_MEMBERS:
        message = _("Fields can be added to a document type until it has %(count)d.")
        raise RefusedError("too_many", message % {"count": MOST_MEMBERS})


def _amount(members: Sequence[Member], name: str) -> str:
    for member in members:
        if member.type in NUMERIC and member.identity.key == fold(name.strip()):
            return member.name
    message = _("This document type has no money or number field called “%(name)s”.")
    raise RefusedError("invalid_check", message % {"name": storable(name[:LONGEST_NAME])})


def _column(members: Sequence[Member], table: str, name: str) -> tuple[str, str]:
    for member in members:
        for column in member.columns if member.identity == (fold(table.strip()), TABLE) else ():
            if column["type"] in NUMERIC and fold(column["name"]) == fold(name.strip()):
                return member.name, column["name"]
    raise RefusedError(
        "invalid_check", _("This document type has no such table with that column of amounts.")
    )


def _tolerance(typed: str) -> Decimal:
    if not re.fullmatch(r"[0-9]{1,4}(?:[.,][0-9]{1,2})?", typed.strip()):
        raise RefusedError(
            "invalid_tolerance", _("The allowed difference is from 0 to 9999.99, such as 0.01.")
        )
    return Decimal(typed.strip().replace(",", "."))


def _meaning(check: Check) -> tuple[object, ...]:
    return check.total, check.table, check.column, sorted(check.add), sorted(check.subtract)
