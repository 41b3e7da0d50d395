"""Periods that do not run on the days under a hold."""

import datetime
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

from documents.retention.custody.dates import add_months, day_of

OPEN = datetime.date.max  # The last day of a hold that stands, and of a period that it suspends.
_DAY = datetime.timedelta(1)


class Span(NamedTuple):
    """Days under a hold, both ends included."""

    first: datetime.date
    last: datetime.date = OPEN


def span_of(placed_at: datetime.datetime, released_at: datetime.datetime | None) -> Span:
    """The days from a hold's placing to its release, in the time zone of `day_of`."""
    return Span(day_of(placed_at), day_of(max(placed_at, released_at)) if released_at else OPEN)


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sort the spans, and join those that touch or overlap."""
    found: list[Span] = []
    for span in sorted(spans):
        if found and span.first - _DAY <= found[-1].last:
            found[-1] = Span(found[-1].first, max(found[-1].last, span.last))
        else:
            found.append(span)
    return tuple(found)


@lru_cache(maxsize=16384)
def period_end(start: datetime.date, phases: tuple[int, ...], held: tuple[Span, ...]) -> datetime.date:
    """The last day of consecutive phases of so many months, not counting the `held` days.

    `held` comes from `merged`.
    """
    days = (start, *_earlier_starts(start, held))
    return max(_put_off(day, reduce(add_months, phases, day), held) for day in days)


def _put_off(start: datetime.date, end: datetime.date, held: tuple[Span, ...]) -> datetime.date:
    """Move a period's end later by the held days that fall inside it."""
    for span in held:
        first = max(span.first, start + _DAY)
        if first <= min(end, span.last):
            if span.last == OPEN:
                return OPEN
            end += span.last - first + _DAY
    return end


def _earlier_starts(start: datetime.date, held: tuple[Span, ...]) -> Iterator[datetime.date]:
    """The earlier starts that could give a later end: each hold's eve, and each first of a month under it.

    Periods that start under one hold all begin to run when it ends. Months differ in length, so without these
    a later start could end up to three days sooner.
    """
    for span in held:
        day = span.first - _DAY
        while day < start and day <= span.last:
            yield day
            day = add_months(day.replace(day=1), 1)
