"""The dates that a report is limited to."""

import datetime
from dataclasses import dataclass
from typing import Self, TypedDict, cast

from django.db.models import Q
from django.utils.formats import date_format
from django.utils.translation import gettext as _


class PeriodOptions(TypedDict, total=False):
    since: str  # ISO days, both included.
    until: str


@dataclass(frozen=True)
class Period:
    """Whole days in the installation's time zone, both ends included."""

    since: datetime.date | None = None
    until: datetime.date | None = None

    @classmethod
    def from_options(cls, options: PeriodOptions) -> Self:
        days = (options.get("since"), options.get("until"))
        return cls(*(datetime.date.fromisoformat(day) if day else None for day in days))

    def options(self) -> PeriodOptions:
        return cast(PeriodOptions, {name: day.isoformat() for name, day in vars(self).items() if day})

    def created(self) -> Q:
        limits = {"created_at__date__gte": self.since, "created_at__date__lte": self.until}
        return Q(**{lookup: day for lookup, day in limits.items() if day})

    def __str__(self) -> str:
        days = (date_format(day, "SHORT_DATE_FORMAT") if day else "…" for day in (self.since, self.until))
        return " – ".join(days) if self.since or self.until else _("All dates")
