"""Calendar dates as people type them."""

import datetime
import re

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import fold, storable

_ISO = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?:[T ]\d\d:\d\d\S*)?", re.ASCII)
_DAY_FIRST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?: \d\d?:\d\d\S*)?", re.ASCII)
_MONTH_NAMED = re.compile(r"(\d\d?)o?(?: de |[ /.-])([a-z]{3,9})\.?(?: de |[ /.-])(\d{4})", re.ASCII)
_MONTHS = (
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro "
    "january february march april may june july august september october november december"
)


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
            month = [name.startswith(found[2]) for name in _MONTHS.split()].index(True) % 12 + 1
            return datetime.date(int(found[3]), month, int(found[1]))
    except ValueError:
        pass
    message = _("“%(text)s” is not a date. Write it as 2025-12-31 or 31/12/2025.")
    raise RefusedError("invalid_date", message % {"text": storable(text[:40])})
