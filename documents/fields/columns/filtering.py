"""Which documents have a value in a range, and which have it in doubt."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from documents.fields.columns.bounds import IS, Span, read_bound
from documents.fields.columns.catalogue import Column, Source
from documents.fields.models import Value
from documents.fields.ranking import kind_of

FEW = 3000


@dataclass
class Range:
    """All the bounds on one column."""

    column: Column
    spans: dict[str, Span] = field(default_factory=dict)  # By kind.

    def bound(self, side: str, typed: str, today: datetime.date) -> str:
        """Narrow the range, and give the bound as it was understood. Raises RefusedError."""
        kinds = _comparable(self.column, side)
        read, refusals = {}, []
        for kind in kinds:
            try:
                read[kind] = read_bound(side, kind, typed, today)
            except RefusedError as refusal:
                refusals.append(refusal)
        if not read:
            raise refusals[0]
        spans = {kind: span.within(self.spans.get(kind, span)) for kind, (span, _shown) in read.items()}
        if all(span.low > span.high for span in spans.values()):
            raise RefusedError("invalid_bound", _("The range ends before it begins."))
        self.spans = spans
        return read[kinds[0]][1] if len(kinds) == 1 else typed

    def span_of(self, source: Source) -> Span | None:
        return self.spans.get(kind_of(source.field.type))

    @cached_property
    def fitting(self) -> Q:
        """The documents whose value is sure, and in the range."""
        spans = [(source, span) for source in self.column.sources if (span := self.span_of(source))]
        return _any(_having(one.sure(), one, Q(flag="", rank__range=span)) for one, span in spans)

    @cached_property
    def doubtful(self) -> Q:
        return _any(_having(source.doubtful(), source, Q(flag__gt="")) for source in self.column.sources)


def in_doubt(ranges: Sequence[Range]) -> Q:
    """The documents that only a doubtful value keeps out of the ranges. With none, those that have one."""
    if not ranges:
        return Q(pk__in=Value.objects.filter(flag__gt="").values("document"))
    possible = (one.doubtful | one.fitting for one in ranges if len(ranges) > 1)
    return Q(_any(one.doubtful for one in ranges), *possible)


def _comparable(column: Column, side: str) -> list[str]:
    """A value can equal one of any kind, but lie only between two of its own."""
    if not column.kinds:
        message = _("No field has this meaning. Choose one on the document type's page.")
        raise RefusedError("unknown_field", message)
    if len(column.kinds) > 1 and side != IS:
        message = _(
            "Templates give this field different types. Choose a document type, or one of: %(names)s."
        )
        names = ", ".join(column.of_kind(kind).code for kind in column.kinds)
        raise RefusedError("ambiguous_field", message % {"names": names})
    return column.kinds


def _having(rows: QuerySet[Value], source: Source, indexed: Q) -> Q:
    """Few values lead to their documents. With many, it is quicker to ask the documents in turn.

    SQLite keeps no statistics here, so the index is asked which it is.
    """
    if Value.objects.filter(indexed, key=source.field.key)[:FEW].count() < FEW:
        return Q(pk__in=rows.filter(indexed).values("document"))
    return Q(Exists(rows.filter(indexed, document=OuterRef("pk"))))


def _any(conditions: Iterable[Q]) -> Q:
    return Q(*conditions, _connector=Q.OR)
