"""Filters by value: from the bounds that people type to the documents that fit, or that may fit."""

import datetime
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from core.dates import parse_days
from core.errors import RefusedError
from core.text import storable
from documents.fields.columns.catalogue import Column, Source
from documents.fields.extraction.errors import InvalidValueError
from documents.fields.extraction.values import parse_value, readings
from documents.fields.models import Type, Value
from documents.fields.ranking import AMOUNT, DATE, LAST, TEXT, kind_of, prefix_of, rank_of
from documents.fields.writing import as_written

FROM, TO, IS = SIDES = ("from", "to", "is")
LONGEST = 100

FEW = 3000


class Span(NamedTuple):
    """The lowest and the highest sort key that fit."""

    low: bytes
    high: bytes

    def within(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))


def read_bound(side: str, kind: str, typed: str, today: datetime.date) -> tuple[Span, str]:
    """Read a typed bound: the span of sort keys that fit, and the bound as it was understood.

    Raises RefusedError.
    """
    if len(typed := " ".join(storable(typed).split())) > LONGEST:
        raise RefusedError("invalid_bound", _("A filter's value has at most %d characters.") % LONGEST)
    if kind == DATE:
        first, last = (day.isoformat() for day in parse_days(typed, today))
    else:
        first = last = _amount(typed) if kind == AMOUNT else _text(kind, typed, whole=side == IS)
    if not (low := rank_of(kind, first)) or not (high := rank_of(kind, last)):
        raise _invalid(kind, typed)
    if side == IS:
        return Span(low, high), " – ".join(dict.fromkeys(as_written(kind, one) for one in (first, last)))
    if side == FROM:
        return Span(low, prefix_of(kind) + LAST), as_written(kind, first)
    # "Up to M" includes Maria.
    return Span(prefix_of(kind), high if kind in (DATE, AMOUNT) else high + LAST), as_written(kind, last)


def _amount(typed: str) -> str:
    found = readings("number", typed) or readings("money", typed)
    if "br" in found and "R$" in typed.upper() and "," not in typed:
        return found["br"]
    if len(values := sorted(set(found.values()), key=lambda number: "." in number)) > 1:
        message = _("“%(text)s” can be read in two ways. Write %(whole)s or, for a fraction, %(fraction)s.")
        ways = {"whole": as_written(AMOUNT, values[0]), "fraction": as_written(AMOUNT, values[1]) + "0"}
        raise RefusedError("ambiguous_bound", message % {"text": typed, **ways})
    if not values:
        message = _("“%(text)s” is not a number. Write it as 1.234,56 or 1234.56.")
        raise RefusedError("invalid_bound", message % {"text": typed})
    return values[0]


def _text(kind: str, typed: str, *, whole: bool) -> str:
    """A text or a code in normal form. Unless it must be `whole`, a code's beginning will do."""
    if kind == TEXT:
        return typed
    with suppress(InvalidValueError):
        return parse_value(kind, typed)
    return "" if whole else re.sub(r"[\W_]", "", typed).upper()


def _invalid(kind: str, typed: str) -> RefusedError:
    message = _("“%(text)s” is not valid for the type %(type)s.")
    return RefusedError("invalid_bound", message % {"text": typed, "type": Type(kind).label})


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
    """A filter for the documents that only a flagged value keeps out of the ranges.

    Without ranges, it finds every document that has a flagged value.
    """
    if not ranges:
        return Q(pk__in=Value.objects.filter(flag__gt="").values("document"))
    possible = (one.doubtful | one.fitting for one in ranges if len(ranges) > 1)
    return Q(_any(one.doubtful for one in ranges), *possible)


def _comparable(column: Column, side: str) -> list[str]:
    """The column's kinds of value. Refuses "from" and "to" where there are several, which do not compare."""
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
    """A filter for the documents that have one of these values, by the quicker of two query plans.

    Few values are fetched first; with many, each document is tested in turn. SQLite keeps no statistics here,
    so the values are counted in the index to choose.
    """
    if Value.objects.filter(indexed, key=source.field.key)[:FEW].count() < FEW:
        return Q(pk__in=rows.filter(indexed).values("document"))
    return Q(Exists(rows.filter(indexed, document=OuterRef("pk"))))


def _any(conditions: Iterable[Q]) -> Q:
    return Q(*conditions, _connector=Q.OR)
