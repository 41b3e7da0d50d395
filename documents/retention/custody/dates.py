"""Calendar arithmetic that never ends a period early."""

import datetime

from django.utils import timezone

EARLIEST, LATEST = datetime.date(1800, 1, 1), datetime.date(2200, 12, 31)
_LAST_TIME_ZONE = datetime.timezone(datetime.timedelta(hours=-12))


def today() -> datetime.date:
    return day_of(timezone.now())


def day_of(moment: datetime.datetime) -> datetime.date:
    """A moment's date in the last time zone on Earth, so that no server's zone makes a period end sooner."""
    return moment.astimezone(_LAST_TIME_ZONE).date()


def add_months(day: datetime.date, months: int) -> datetime.date:
    """Add months to a date. Where the last month lacks that day, the result is the first of the next."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if year > datetime.MAXYEAR:
        return datetime.date.max
    try:
        return datetime.date(year, month + 1, day.day)
    except ValueError:
        return datetime.date(year, month + 2, 1)  # December is never too short.
