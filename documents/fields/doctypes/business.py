"""A document's customer, number and dates: the values of the fields that play those roles."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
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
    """A document's value for each role. It may be flagged or empty; `sure` gives only a settled one."""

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
    """Each document's values by role, in at most four queries."""
    documents = list(documents)
    values = values_by_document(documents)
    casts = roles_of({one.template_class_id for one in documents if one.template_class_id and values[one.pk]})
    found = {}
    for document in documents:
        cast, own = casts.get(document.template_class_id or 0, {}), values[document.pk]
        found[document.pk] = Business(**{role.value: value_among(own, cast[role]) for role in cast})
    return found


def values_by_document(documents: Sequence[Document]) -> dict[UUID, list[Value]]:
    """Each document's values, oldest first, without the columns that only the values screen needs."""
    found: dict[UUID, list[Value]] = {document.pk: [] for document in documents}
    rows = Value.objects.filter(document__in=documents).defer("box", "page_size", "candidates", "trials")
    for value in sorted(rows, key=lambda row: row.pk):
        found[value.document_id].append(value)
    return found


def value_among(values: Sequence[Value], fields: Sequence[Identity]) -> Value | None:
    """The first of a document's values in these fields that is filled, or else the first that is flagged."""
    fitting = [value for field in fields for value in values if (value.key, value.type) == field]
    return next((one for one in fitting if one.value), next((one for one in fitting if one.flag), None))


def roles_of(templates: Collection[int] | None = None) -> dict[int, Cast]:
    """Each template's fields by role, from its document type or, without one, guessed from their names."""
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
    """A type's fields by role. A role that people gave to no field is guessed among those not yet set."""
    unset = {member.identity for member in members if not member.role}
    guessed = guess_roles(member.identity for member in members)
    cast = {
        role: [member.identity for member in members if member.role == role]
        or [one for one in guessed.get(role, ()) if one in unset]
        for role in Role
    }
    return {role: fields for role, fields in cast.items() if fields}


def role_of_each(members: Sequence[Member]) -> dict[int, Role]:
    """The role of each member that plays one, by the member's id."""
    roles = {field: role for role, fields in cast_of(members).items() for field in fields}
    return {member.pk: roles[member.identity] for member in members if member.identity in roles}
