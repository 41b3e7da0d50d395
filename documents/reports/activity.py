"""How many documents were read, how long that took, and how many needed nobody."""

import datetime
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from django.db.models import Avg, Count, Exists, Func, OuterRef, Q, QuerySet
from django.db.models.functions import ExtractHour, TruncDate, TruncMonth

from core.models import User
from documents.figures import Counted, counted_apart
from documents.models import Prediction, Status
from documents.reports.period import Period, PeriodOptions

MOST_DAYS = 92


@dataclass(frozen=True)
class Activity:
    documents: int = 0
    automatic: int = 0  # Stands accepted, with no person's decision.
    decided: int = 0
    reading_ms: float | None = None
    matching_ms: float | None = None

    @property
    def waiting(self) -> int:
        return self.documents - self.automatic - self.decided

    @property
    def automatic_share(self) -> float | None:
        return self.automatic / self.documents if self.documents else None


_MEASURES = {
    "documents": Count("pk"),
    "automatic": Count("pk", filter=Q(document__status=Status.ACCEPTED)),
    "decided": Count("pk", filter=Q(document__status=Status.CONFIRMED)),
    "reading_ms": Avg("read_ms"),
    "matching_ms": Avg("match_ms"),
}


class Report(NamedTuple):
    total: Activity
    hours: dict[str, Activity]
    dates: dict[str, Activity]


def activity_report(viewer: User, period: Period) -> tuple[Report | None, Counted[Any]]:
    """The three below, as they were last counted."""
    counted = _report.read(viewer, period=period.options())
    if counted.value is None:
        return None, counted
    total, hours, dates = counted.value
    slots = ({label: Activity(*row) for label, row in rows} for rows in (hours, dates))
    return Report(Activity(*total), *slots), counted


@counted_apart
def _report(_viewer: User, period: PeriodOptions) -> list[Any]:
    days = Period.from_options(period)
    slots = (activity_by_hour(days), activity_by_date(days))
    return [astuple(total_activity(days)), *([[k, astuple(one)] for k, one in s.items()] for s in slots)]


def total_activity(period: Period) -> Activity:
    return Activity(**_first_readings(period).aggregate(**_MEASURES))


def activity_by_hour(period: Period) -> dict[str, Activity]:
    """Each hour of the day, in the installation's time zone."""
    found = _grouped(period, ExtractHour("created_at"))
    return {f"{hour:02}:00": found.get(hour, Activity()) for hour in range(24)}


def activity_by_date(period: Period) -> dict[str, Activity]:
    """Every day from the first reading to the last, or every month if the days are too many to draw."""
    found, form = _grouped(period, TruncDate("created_at")), "%Y-%m-%d"
    if not found:
        return {}
    days = [min(found) + datetime.timedelta(n) for n in range((max(found) - min(found)).days + 1)]
    if len(days) > MOST_DAYS:
        found, form = _grouped(period, TruncMonth("created_at")), "%Y-%m"
    empty = {day.strftime(form): Activity() for day in days}
    return empty | {start.strftime(form): activity for start, activity in found.items()}


def _first_readings(period: Period) -> QuerySet[Prediction]:
    """The prediction of each document's first reading in the period. Retries and rescoring do not count."""
    readings = Prediction.objects.filter(read_ms__isnull=False)
    earlier = readings.filter(document=OuterRef("document"), pk__lt=OuterRef("pk"))
    return readings.filter(period.created(), ~Exists(earlier), document__binned_at=None)


def _grouped(period: Period, slot: Func) -> dict[Any, Activity]:
    rows: Any = _first_readings(period).values(slot=slot).annotate(**_MEASURES)
    return {row.pop("slot"): Activity(**row) for row in rows}
