"""The supervisor's figures: in total, by insurer and by unit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from core.models import User
from core.text import fold
from documents.access import documents_for
from documents.fields.desk.sampling import Rate
from documents.listing import NO_UNIT
from documents.models import Status
from documents.reports.period import Period
from documents.supervision.backlog import WORK
from documents.supervision.outcomes import TO_CLASSIFY, Outcome, outcomes
from models_registry.models import TemplateClass

MOST_DOCUMENTS = 20_000  # Of the period, and of each kind of work.
AGES = (timedelta(days=1), timedelta(days=7), timedelta(days=30))


@dataclass
class Pile:
    """What waits, counted in the ranges of age that `AGES` divides."""

    by_age: list[int] = field(default_factory=lambda: [0] * (len(AGES) + 1))
    oldest: datetime | None = None

    @property
    def count(self) -> int:
        return sum(self.by_age)

    @property
    def longest_wait(self) -> str:
        return timesince(self.oldest, depth=1) if self.oldest else ""

    def add(self, since: datetime, now: datetime) -> None:
        self.by_age[sum(now - since > age for age in AGES)] += 1
        self.oldest = min(self.oldest or since, since)


@dataclass
class Figures:
    name: str = ""
    filters: dict[str, Any] | None = None  # The list's, for these documents; None if it has no such filter.
    outcomes: Counter[str] = field(default_factory=Counter)
    without_values: int = 0  # Of those that needed nobody.
    template_checks: Counter[bool] = field(default_factory=Counter)  # By whether it was wrong.
    value_checks: Counter[bool] = field(default_factory=Counter)
    piles: dict[str, Pile] = field(default_factory=lambda: {work.code: Pile() for work in WORK})
    backlog: Pile = field(default_factory=Pile)

    @property
    def documents(self) -> int:
        return self.outcomes.total()

    @property
    def judged(self) -> int:
        return self.documents - self.outcomes[Outcome.OPEN]

    @property
    def share(self) -> float | None:
        return self.outcomes[Outcome.NOBODY] / self.judged if self.judged else None

    @property
    def template_errors(self) -> Rate:
        return Rate(self.template_checks[True], self.template_checks.total())

    @property
    def value_errors(self) -> Rate:
        """By document, since the values of one are not drawn independently."""
        return Rate(self.value_checks[True], self.value_checks.total())

    def add(self, row: Any) -> None:
        self.outcomes[row.outcome] += 1
        self.without_values += row.outcome == Outcome.NOBODY and not row.has_values
        if row.said and row.chosen:
            self.template_checks[row.said != row.chosen] += 1
        if row.wrong_values is not None:
            self.value_checks[row.wrong_values > 0] += 1


class Overview:
    """The period limits the share and the error rates. The backlog is all that waits now, however old."""

    def __init__(self, viewer: User, period: Period) -> None:
        self.total = Figures(filters={})
        self._insurers: dict[str, Figures] = {}
        self._units: dict[str, Figures] = {}
        self._roots = {node.path: node for node in TemplateClass.objects.filter(parent=None)}
        for row in outcomes(viewer, period, MOST_DOCUMENTS):
            for figures in self._groups(*row[:3]):
                figures.add(row)
        now, line = timezone.now(), documents_for(viewer).filter(TO_CLASSIFY).order_by("uploaded_at")
        for work in WORK:
            rows = line.filter(work.fitting()).values_list(
                "template_class__path", "status", "unit", "uploaded_at"
            )
            for path, status, unit, since in rows[:MOST_DOCUMENTS]:
                for figures in self._groups(path, status, unit):
                    figures.piles[work.code].add(since, now)
                    figures.backlog.add(since, now)

    @property
    def insurers(self) -> list[Figures]:
        return _largest_first(self._insurers.values())

    @property
    def units(self) -> list[Figures]:
        return _largest_first(self._units.values()) if any(self._units) else []

    @property
    def period_is_cut(self) -> bool:
        return self.total.documents >= MOST_DOCUMENTS

    @property
    def backlog_is_cut(self) -> bool:
        return any(pile.count >= MOST_DOCUMENTS for pile in self.total.piles.values())

    def _groups(self, path: str | None, status: str, unit: str) -> tuple[Figures, ...]:
        """An unknown document keeps its nearest template, but does not belong to that insurer."""
        root = self._roots.get(path.partition("/")[0]) if path and status != Status.UNKNOWN else None
        if (key := root.path if root else "") not in self._insurers:
            self._insurers[key] = (
                Figures(root.name, {"template": root.pk}) if root else Figures(_("Not identified"))
            )
        if unit not in self._units:
            self._units[unit] = Figures(
                unit or _("Without a unit"), {"unit": unit} if unit else {"status": NO_UNIT}
            )
        return self.total, self._insurers[key], self._units[unit]


def _largest_first(rows: Iterable[Figures]) -> list[Figures]:
    return sorted(rows, key=lambda row: (-row.documents - row.backlog.count, fold(row.name)))
