"""A filter's bounds, from what people type to sort keys."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.days import parse_days
from core.errors import RefusedError
from core.text import storable
from documents.fields.extraction.errors import InvalidValueError
from documents.fields.extraction.values import parse_value, readings
from documents.fields.models import Type
from documents.fields.ranking import AMOUNT, DATE, LAST, TEXT, prefix_of, rank_of
from documents.fields.writing import as_written

FROM, TO, IS = SIDES = ("from", "to", "is")
LONGEST = 100


class Span(NamedTuple):
    """The lowest and the highest sort key that fit."""

    low: bytes
    high: bytes

    def within(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))


def read_bound(side: str, kind: str, typed: str, today: datetime.date) -> tuple[Span, str]:
    """The values that fit, and the bound as it was understood. Raises RefusedError."""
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
    # "Up to M" takes Maria in.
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
    """A range of codes may be given by their beginnings."""
    if kind == TEXT:
        return typed
    with suppress(InvalidValueError):
        return parse_value(kind, typed)
    return "" if whole else re.sub(r"[\W_]", "", typed).upper()


def _invalid(kind: str, typed: str) -> RefusedError:
    message = _("“%(text)s” is not valid for the type %(type)s.")
    return RefusedError("invalid_bound", message % {"text": typed, "type": Type(kind).label})
