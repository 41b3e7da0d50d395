"""The fields that a list can show, filter and sort by, and the names that an address gives them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import LessThan
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable
from documents.fields.doctypes.business import Cast, roles_of, value_among
from documents.fields.doctypes.models import TABLE, DocumentType, Identity, Member, Role, Typing
from documents.fields.models import LONGEST_NAME, Field, Type, Value
from documents.fields.ranking import kind_of
from documents.models import Document

ROLES = {f"@{role.value}": role for role in Role}


@dataclass(frozen=True)
class Source:
    """One of the fields that fill a column. Its value counts unless an earlier one of `fields` has one."""

    field: Identity
    fields: tuple[Identity, ...]
    templates: frozenset[int] | None = None  # Where it counts; None for everywhere.

    def rows(self) -> QuerySet[Value]:
        rows = Value.objects.filter(key=self.field.key, type=self.field.type)
        if self.templates is None:
            return rows
        # With "=", SQLite would take the key's own index at once, and read the document's row.
        own = Document.with_binned.filter(pk__in=[OuterRef("document")], template_class__in=self.templates)
        return rows.filter(Exists(own))

    def sure(self) -> QuerySet[Value]:
        """The unflagged values that the column shows, at most one for each document."""
        return self.rows().filter(~self._outranked(), flag="", rank__isnull=False)

    def doubtful(self) -> QuerySet[Value]:
        """The flagged values that the column shows."""
        first = Q(rank__isnull=False) & ~self._outranked()
        return self.rows().filter(first | ~_has_value(_any_of(self.fields)), flag__gt="")

    def _outranked(self) -> Exists:
        earlier = LessThan(F("pk") + 0, OuterRef("pk"))  # The sum makes SQLite use the index with the key.
        namesake = _any_of([self.field]) & Q(earlier)
        return _has_value(namesake | _any_of(self.fields[: self.fields.index(self.field)]))


@dataclass(frozen=True)
class Column:
    """A column of the list: a field under any spelling of its name, or a role."""

    code: str
    label: str
    sources: tuple[Source, ...]

    @property
    def fields(self) -> set[Identity]:
        return {source.field for source in self.sources}

    @property
    def kinds(self) -> list[str]:
        return sorted({kind_of(field.type) for field in self.fields})

    def is_like(self, other: "Column") -> bool:
        """Whether they are one column, or a role and the only field that plays it."""
        return self.code == other.code or (len(self.fields) == 1 and self.fields == other.fields)

    def of_kind(self, kind: str) -> "Column":
        sources = tuple(source for source in self.sources if kind_of(source.field.type) == kind)
        return replace(
            self, code=f"{self.code}:{kind}", label=f"{self.label} ({Type(kind).label})", sources=sources
        )

    def value_of(self, document: Document, values: Sequence[Value]) -> Value | None:
        for source in self.sources:
            if source.templates is None or document.template_class_id in source.templates:
                value = value_among(values, source.fields)
                if value and (value.key, value.type) == source.field:
                    return value
        return None


class Catalogue:
    """All the possible columns. It reads each table once, so one can serve all the lists of a request."""

    @cached_property
    def types(self) -> dict[int, DocumentType]:
        return {one.pk: one for one in DocumentType.objects.all()}

    def templates_of(self, document_type: DocumentType) -> frozenset[int]:
        return frozenset(pk for pk, own in self._typings if own == document_type.pk)

    def roles(self, document_type: DocumentType | None = None) -> list[Column]:
        """A column for each role that some field plays."""
        return [column for code in ROLES if (column := self._role(code, document_type)).sources]

    def fields(self, document_type: DocumentType | None = None) -> dict[str, Column]:
        """A column for each field, sorted and keyed by its folded name."""
        if document_type not in self._fields:
            self._fields[document_type] = _named(document_type)
        return self._fields[document_type]

    def find(self, typed: str, document_type: DocumentType | None = None) -> Column:
        """Read a name or a role, perhaps with one of its kinds, as in "numero:text". Raises RefusedError."""
        key = " ".join(fold(typed).split())
        if column := self._whole(key, document_type):
            return column
        name, _colon, kind = key.rpartition(":")
        if (column := self._whole(name, None)) and kind_of(kind) in column.kinds:
            return column.of_kind(kind_of(kind))
        message = _("No template has a field called “%(name)s”.")
        raise RefusedError("unknown_field", message % {"name": storable(typed[:LONGEST_NAME])})

    def _whole(self, key: str, document_type: DocumentType | None) -> Column | None:
        """The column of that name in the document type or, failing that, in any template."""
        if key in ROLES:
            return own if (own := self._role(key, document_type)).sources else self._role(key, None)
        return self.fields(document_type).get(key) or self.fields().get(key)

    def _role(self, code: str, document_type: DocumentType | None) -> Column:
        role, groups = ROLES[code], defaultdict(set)
        for template in self.templates_of(document_type) if document_type else self._casts:
            groups[tuple(self._casts.get(template, {}).get(role, ()))].add(template)
        sources = (Source(one, fields, frozenset(groups[fields])) for fields in groups for one in fields)
        return Column(code, str(role.label), tuple(sources))

    @cached_property
    def _casts(self) -> dict[int, Cast]:
        return roles_of()

    @cached_property
    def _typings(self) -> list[tuple[int, int]]:
        return list(Typing.objects.values_list("template_class", "document_type"))

    @cached_property
    def _fields(self) -> dict[DocumentType | None, dict[str, Column]]:
        return {}


def _named(document_type: DocumentType | None) -> dict[str, Column]:
    fields, members = Field.objects.all(), Member.objects.filter(removed=False).exclude(type=TABLE)
    if document_type:
        fields = fields.filter(template_class__in=document_type.typings.values("template_class"))
        members = members.filter(document_type=document_type)
    rows = members.order_by().values_list("name", "type").union(fields.order_by().values_list("name", "type"))
    labels: dict[str, str] = {}
    types = defaultdict(set)
    # Of several spellings, the one with accents and capitals is shown.
    for name, type in sorted(rows, key=lambda row: (fold(row[0]), row[0].isascii(), row[0])):
        labels.setdefault(fold(name), name)
        types[fold(name)].add(type)
    found = {}
    for key, label in labels.items():
        namesakes = tuple(Identity(key, type) for type in sorted(types[key]))
        found[" ".join(key.split())] = Column(key, label, tuple(Source(one, namesakes) for one in namesakes))
    return found


def _any_of(fields: Sequence[Identity]) -> Q:
    return Q(*(Q(key=field.key, type=field.type) for field in fields), _connector=Q.OR)


def _has_value(which: Q) -> Exists:
    return Exists(Value.objects.filter(which, document=OuterRef("document"), rank__isnull=False))
