"""A document's customer, number and dates: the values of the fields that play those roles."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from core.text import fold
from documents.fields.doctypes.guessing import guess_roles
from documents.fields.doctypes.models import Identity, Member, Role, Typing
from documents.fields.models import Field, Value
from documents.models import Document

Cast = dict[Role, list[Identity]]
"""The fields that play each role. Insurers may call one thing by several names, so there can be several."""


@dataclass(frozen=True)
class Business:
    """A flagged value is in doubt, and may be empty."""

    customer: Value | None = None
    taxpayer: Value | None = None
    number: Value | None = None
    start: Value | None = None
    end: Value | None = None
    total: Value | None = None

    def sure(self, role: str) -> Value | None:
        value: Value | None = getattr(self, role)
        return value if value and value.value and not value.flag else None


def business_values(documents: Iterable[Document]) -> dict[UUID, Business]:
    """An entry for each of the documents, in at most four queries."""
    documents = list(documents)
    return business_among(documents, values_by_document(documents))


def values_by_document(documents: Sequence[Document]) -> dict[UUID, list[Value]]:
    found = defaultdict(list)
    for value in Value.objects.filter(document__in=documents).defer(
        "box", "page_size", "candidates", "trials"
    ):
        found[value.document_id].append(value)
    return found


def business_among(documents: Sequence[Document], values: Mapping[UUID, list[Value]]) -> dict[UUID, Business]:
    casts = roles_of(
        {one.template_class_id for one in documents if one.template_class_id and values.get(one.pk)}
    )
    found = {}
    for document in documents:
        own = {Identity(fold(value.name), value.type): value for value in values.get(document.pk, ())}
        cast = casts.get(document.template_class_id or 0, {})
        found[document.pk] = Business(
            **{
                role.value: _first([own[one] for one in fields if one in own])
                for role, fields in cast.items()
            }
        )
    return found


def roles_of(templates: Collection[int] | None = None) -> dict[int, Cast]:
    """By template, as its document type says. Those of a template without one are guessed from its fields."""
    typings, fields = Typing.objects.exclude(document_type=None), Field.objects.all()
    if templates is not None:
        typings, fields = (
            typings.filter(template_class__in=templates),
            fields.filter(template_class__in=templates),
        )
    members, untyped = defaultdict(list), defaultdict(list)
    for member in Member.objects.filter(document_type__in=typings.values("document_type"), removed=False):
        members[member.document_type_id].append(member)
    fields = fields.exclude(template_class__in=typings.values("template_class"))
    for template, name, type in fields.values_list("template_class", "name", "type"):
        untyped[template].append(Identity(fold(name), type))
    casts = {pk: cast_of(own) for pk, own in members.items()}
    typed = {
        template: casts.get(pk, {}) for template, pk in typings.values_list("template_class", "document_type")
    }
    return {template: guess_roles(own) for template, own in untyped.items()} | typed


def cast_of(members: Sequence[Member]) -> Cast:
    """What people have set. A role that they gave to no field is guessed among the fields not yet set."""
    unset = {member.identity for member in members if not member.role}
    guessed = guess_roles(member.identity for member in members)
    cast = {
        role: [member.identity for member in members if member.role == role]
        or [one for one in guessed.get(role, ()) if one in unset]
        for role in Role
    }
    return {role: fields for role, fields in cast.items() if fields}


def _first(values: Sequence[Value]) -> Value | None:
    """The first that has a value, or else the first that waits for one."""
    return next((one for one in values if one.value), None) or next((one for one in values if one.flag), None)
