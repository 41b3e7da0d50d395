"""Keep a template and its document type in step: what it has taught joins, and what it lacks is lent."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from core.errors import RefusedError
from core.text import fold
from documents.fields.doctypes.lending import taught_in_siblings
from documents.fields.doctypes.models import TABLE, DocumentType, Holding, Identity, Member, Typing
from documents.fields.doctypes.parts import (
    Part,
    extract_again,
    holdings_of,
    identity,
    in_use,
    parts_of,
    take_back,
)
from documents.fields.doctypes.placing import Placing, type_name
from documents.fields.jobs import classified_documents
from documents.fields.naming import field_named, shared_fields
from documents.fields.tables.models import MOST_COLUMNS, Table
from documents.fields.tables.naming import table_named
from models_registry.classes import slug_of
from models_registry.models import TemplateClass

State = Holding.State


class Outcome(NamedTuple):
    retyped: bool
    affected: set[int]  # The other templates that must now be equipped again.


def out_of_step(nodes: Sequence[TemplateClass], typings: Mapping[int, Typing]) -> Iterator[int]:
    """The ids of those that were renamed, or gained or lost a field or table, since being equipped."""
    states: dict[int, dict[Identity, str]] = {node.pk: {} for node in nodes}
    ruled: dict[int, dict[Identity, bool]] = {node.pk: {} for node in nodes}
    for row in Holding.objects.filter(template_class__in=nodes).exclude(state=State.GIVEN_UP):
        states[row.template_class_id][row.identity] = row.state
    for part, has_rules in parts_of(list(ruled)).items():
        ruled[part.template_class_id][identity(part)] = has_rules
    for node in nodes:
        held, own, typing = states[node.pk], ruled[node.pk], typings.get(node.pk)
        taught = any(own.get(one) for one, state in held.items() if state == State.LENT)
        if taught or set(held) != set(own) or (typing and typing.path != node.path):
            yield node.pk


def equip(node: TemplateClass) -> Outcome:
    """Settle a template's type, add what it has taught to the type, and lend it the members that it lacks.

    Call in a transaction, with the template's row locked as a lesson locks it.
    """
    own, changed = _note_holdings(node)
    placing = Placing()
    before = typing.document_type if (typing := placing.typings.get(node.path)) else None
    current = _settle_type(node, placing, taught=bool(own))
    types = DocumentType.objects.filter(pk__in=[one.pk for one in (before, current) if one])
    locked = list(types.select_for_update().order_by("pk"))
    if current:
        changed |= _join(current, own)
    affected: set[int] = set()
    if changed or before != current:
        placing = Placing()
        affected = {other.pk for one in locked for other in placing.templates_of(one)}
        # A name has one type under a top-level template, so what was lent there may have to go.
        affected |= set(shared_fields(node).values_list("template_class", flat=True))
        for document_type in locked:
            prune(document_type)
    _lend(node, own)
    return Outcome(before != current, affected - {node.pk})


def strip(node: TemplateClass) -> list[Part]:
    """Take back all that a template was lent, and return what it keeps."""
    held, kept = holdings_of(node.pk), []
    for part in parts_of([node.pk]):
        if is_lent(part, held):
            take_back(part)
        else:
            kept.append(part)
    return kept


def is_lent(part: Part, held: Mapping[Identity, Holding]) -> bool:
    row = held.get(identity(part))
    return row is not None and row.state == State.LENT and not in_use(part)


def prune(document_type: DocumentType) -> None:
    """Drop what no template has taught and no person has set, and then a type with nothing left."""
    templates = document_type.typings.values("template_class")
    taught = {row.identity for row in Holding.objects.filter(template_class__in=templates, state=State.OWN)}
    for member in document_type.members.all():
        if member.identity not in taught and (member.removed or not member.kept):
            member.delete()
    if not (
        document_type.kept or document_type.members.exists() or document_type.typings.filter(chosen=True)
    ):
        document_type.delete()


def _note_holdings(node: TemplateClass) -> tuple[list[Part], bool]:
    """Record which fields and tables are the template's own. Returns them, and whether they changed."""
    held, own = holdings_of(node.pk), []
    before = {one for one, row in held.items() if row.state == State.OWN}
    for part in parts_of([node.pk]):
        if not is_lent(part, held):
            own.append(part)
            if identity(part) not in before:
                _hold(node, identity(part), state=State.OWN)
        held.pop(identity(part), None)
    Holding.objects.filter(pk__in=[row.pk for row in held.values()]).update(state=State.GIVEN_UP)
    return own, before != set(map(identity, own))


def _hold(node: TemplateClass, what: Identity, **columns: object) -> None:
    Holding.objects.update_or_create(template_class=node, key=what.key, type=what.type, defaults=columns)


def _settle_type(node: TemplateClass, placing: Placing, *, taught: bool) -> DocumentType | None:
    """Store the template's type. One with no documents, fields or tables needs none yet."""
    current, choice = placing.type_of(node), placing.choice_for(node)
    if taught and not current and not choice:
        name = type_name(node.full_name)
        current = DocumentType.objects.get_or_create(key=slug_of(name), defaults={"name": name})[0]
    equipped = not node.archived and classified_documents(node.pk).exists()
    if (current and (equipped or parts_of([node.pk]))) or (choice and choice.template_class == node):
        columns = {"document_type": current, "path": node.path, "equipped": equipped}
        Typing.objects.update_or_create(template_class=node, defaults=columns)
        return current
    Typing.objects.filter(template_class=node).delete()
    return None


def _join(document_type: DocumentType, own: Sequence[Part]) -> bool:
    """Add a template's own fields, tables and columns to its type. True if the type gained any."""
    members, grown = {member.identity: member for member in document_type.members.all()}, False
    for part in own:
        member = members.get(identity(part))
        member = member or Member(document_type=document_type, name=part.name, type=identity(part).type)
        known = {fold(column["name"]) for column in member.columns}
        new = (
            [one for one in part.columns if fold(one["name"]) not in known] if isinstance(part, Table) else []
        )
        if new or not member.pk:
            member.columns += new
            member.save()
            grown = True
    return grown


def _lend(node: TemplateClass, own: Sequence[Part]) -> None:
    """Give the template the members that it lacks, and take back those that its type has lost."""
    typing = Typing.objects.filter(template_class=node, document_type__isnull=False).first()
    members = Member.objects.filter(document_type=typing.document_type_id, removed=False) if typing else []
    wanted = _lendable(node, list(members))
    lent = {identity(part): part for part in parts_of([node.pk]) if part not in own}
    for gone in set(lent) - set(wanted):
        take_back(lent.pop(gone))
    if not (typing and typing.equipped):
        return
    held, taught = holdings_of(node.pk), taught_in_siblings(node.pk)
    taken = {one.slot for one in held}
    for what, member in wanted.items():
        lenders = taught.get(what, [])
        basis = [[part.pk, len(part.columns) if isinstance(part, Table) else 0] for part in lenders]
        if held[what].lenders != basis if what in lent else what.slot not in taken:
            with suppress(RefusedError):  # The template is full. Its page says what it lacks.
                extract_again(_copy(node, member, lenders))
                _hold(node, what, state=State.LENT, lenders=basis)
                taken.add(what.slot)


def _lendable(node: TemplateClass, members: Sequence[Member]) -> Mapping[Identity, Member]:
    """The members, less the fields whose name has another type under the same top-level template."""
    around = list(shared_fields(node))
    present = {identity(field) for field in around if field.template_class_id == node.pk}

    def clashes(what: Identity) -> bool:
        others = [field for field in around if fold(field.name) == what.key and field.type != what.type]
        others = [field for field in others if field.template_class_id != node.pk]
        return what.type != TABLE and any(what not in present or in_use(field) for field in others)

    return {member.identity: member for member in members if not clashes(member.identity)}


def _copy(node: TemplateClass, member: Member, lenders: Sequence[Part]) -> Part:
    """A member as the template's field or table, with the columns and spelling of its nearest lender."""
    part: Part
    if member.type == TABLE:
        columns = next(
            (one.columns for one in lenders if isinstance(one, Table)), member.columns[:MOST_COLUMNS]
        )
        part = table_named(node, member.name, columns)
        part.columns = columns
    else:
        part = field_named(node, member.name, member.type)
    if lenders and not part.convention:
        part.convention, part.assumed = lenders[0].convention, bool(lenders[0].convention)
    return part
