"""Calendar dates as people type them."""

import datetime
import re

from django.utils.translation import gettext as _

from core.errors import RefusedError

_ISO = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[T ]\d\d:\d\d\S*)?", re.ASCII)
_DAY_FIRST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})(?: \d\d?:\d\d\S*)?", re.ASCII)


def parse_date(text: str) -> datetime.date | None:
    """An ISO date, or day/month/year as in Brazil. A time is ignored, and an empty text is no date."""
    text = text.strip()
    if not text:
        return None
    try:
        if found := _ISO.fullmatch(text):
            return datetime.date(*map(int, found.groups()))
        if found := _DAY_FIRST.fullmatch(text):
            return datetime.date(*map(int, reversed(found.groups())))
    except ValueError:
        pass
    message = _("“%(text)s” is not a date. Write it as 2025-12-31 or 31/12/2025.")
    raise RefusedError("invalid_date", message % {"text": text[:40]})
