"""Dates as people type them: a single day, or for a filter also a month, or either counted from today."""

import calendar
import datetime
import re
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable

_ISO = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?:[T ]\d\d:\d\d\S*)?", re.ASCII)
_DAY_FIRST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?: \d\d?:\d\d\S*)?", re.ASCII)
_MONTH_NAMED = re.compile(r"(\d\d?)o?(?: de |[ /.-])([a-z]{3,9})\.?(?: de |[ /.-])(\d{4})", re.ASCII)
_MONTH_NAMES = (
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro "
    "january february march april may june july august september october november december"
)

_DAYS = {"ontem": -1, "yesterday": -1, "hoje": 0, "today": 0, "amanha": 1, "tomorrow": 1}
_MONTHS = {
    **dict.fromkeys(("mes passado", "last month"), -1),
    **dict.fromkeys(("este mes", "esse mes", "mes atual", "this month"), 0),
    **dict.fromkeys(("proximo mes", "mes que vem", "next month"), 1),
}
# In an address, a plus sign that nobody escaped arrives as a space.
_COUNTED = re.compile(
    r"(?:(?:hoje|today) ?(?P<sign>[-+ ])|(?P<bare>[-+])) ?(?P<count>\d{1,5}) ?"
    r"(?:d|dias?|days?|(?P<months>m|mes|meses|months?)|(?P<years>a|anos?|y|years?))?",
    re.ASCII,
)
_MONTH = re.compile(r"(?P<month>\d\d?)[/.-](?P<year>\d{4})|(?P<iso_year>\d{4})-(?P<iso_month>\d\d)", re.ASCII)


def parse_date(text: str) -> datetime.date | None:
    """Read a date with the year first, or the day first as in Brazil. A time is ignored; "" gives None."""
    text = text.strip()
    if not text:
        return None
    try:
        if found := _ISO.fullmatch(text):
            return datetime.date(*map(int, found.groups()))
        if found := _DAY_FIRST.fullmatch(text):
            return datetime.date(*map(int, reversed(found.groups())))
        if found := _MONTH_NAMED.fullmatch(fold(text)):
            month = [name.startswith(found[2]) for name in _MONTH_NAMES.split()].index(True) % 12 + 1
            return datetime.date(int(found[3]), month, int(found[1]))
    except ValueError:
        pass
    message = _("“%(text)s” is not a date. Write it as 2025-12-31 or 31/12/2025.")
    raise RefusedError("invalid_date", message % {"text": storable(text[:40])})


class Days(NamedTuple):
    first: datetime.date
    last: datetime.date


def parse_days(typed: str, today: datetime.date) -> Days:
    """Read "31/12/2026", "12/2026", "today+30", "hoje - 2 meses" or "next month". Raises RefusedError."""
    try:
        if found := _read(" ".join(fold(typed).replace("−", "-").replace("–", "-").split()), today):
            return found
        if day := parse_date(typed):
            return Days(day, day)
    except (RefusedError, ValueError, OverflowError):
        pass
    message = _("“%(text)s” is not a date. Write it as 31/12/2026, 12/2026, today+30 or next month.")
    raise RefusedError("invalid_date", message % {"text": storable(typed[:40])})


def _read(text: str, today: datetime.date) -> Days | None:
    if text in _MONTHS:
        return _month(_months_after(today, _MONTHS[text]))
    if found := _MONTH.fullmatch(text):
        year, month = found["year"] or found["iso_year"], found["month"] or found["iso_month"]
        return _month(datetime.date(int(year), int(month), 1))
    if text in _DAYS:
        day = today + datetime.timedelta(_DAYS[text])
    elif found := _COUNTED.fullmatch(text):
        count = int(found["count"]) * (-1 if "-" in (found["sign"], found["bare"]) else 1)
        months = 12 if found["years"] else 1 if found["months"] else 0
        day = _months_after(today, count * months) if months else today + datetime.timedelta(count)
    else:
        return None
    return Days(day, day)


def _months_after(day: datetime.date, count: int) -> datetime.date:
    """Add months to a date. A day that the new month lacks becomes its last."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    last = _month(datetime.date(year, month + 1, 1)).last
    return last.replace(day=min(day.day, last.day))


def _month(day: datetime.date) -> Days:
    return Days(day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1]))
