"""The supervisor's figures: in total, by insurer and by unit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from core.models import Unit, User
from core.text import fold
from documents.fields.desk.sampling import Rate
from documents.figures import counted_apart
from documents.listing import NO_UNIT
from documents.models import Status
from documents.reports.period import Period, PeriodOptions
from documents.supervision.backlog import WORK
from documents.supervision.outcomes import Outcome, outcomes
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

    def add(self, by_age: Sequence[int], oldest: datetime) -> None:
        self.by_age = [had + more for had, more in zip(self.by_age, by_age, strict=True)]
        self.oldest = min(self.oldest or oldest, oldest)


@dataclass
class Figures:
    """The figures of one row of the page: the total, an insurer or a unit."""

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

    def add(
        self,
        count: int,
        outcome: str,
        has_values: bool,
        wrong_template: bool | None,
        wrong_value: bool | None,
    ) -> None:
        """The last two are None for documents that had no spot check."""
        self.outcomes[outcome] += count
        self.without_values += count * (outcome == Outcome.NOBODY and not has_values)
        if wrong_template is not None:
            self.template_checks[wrong_template] += count
        if wrong_value is not None:
            self.value_checks[wrong_value] += count


@counted_apart
def count_work(viewer: User, period: PeriodOptions) -> list[Any]:
    """A row for each insurer and unit, by their ids, with its documents' outcomes and what waits."""
    roots = dict(TemplateClass.objects.filter(parent=None).values_list("path", "pk"))
    units = dict(Unit.objects.values_list("name", "pk"))

    def group(path: str | None, status: str, unit: str) -> tuple[int | None, int | str]:
        """An unknown document keeps its nearest template, but does not belong to that insurer."""
        root = roots.get(path.partition("/")[0]) if path and status != Status.UNKNOWN else None
        return root, units.get(unit, unit)

    met: dict[Any, Counter[Any]] = defaultdict(Counter)
    for row in outcomes(viewer, Period.from_options(period), MOST_DOCUMENTS):
        wrong_template = row.said != row.chosen if row.said and row.chosen else None
        wrong_value = None if row.wrong_values is None else row.wrong_values > 0
        met[group(*row[:3])][row.outcome, bool(row.has_values), wrong_template, wrong_value] += 1
    piles: dict[Any, dict[str, Any]] = defaultdict(dict)
    now = timezone.now()
    for work in WORK:
        oldest_first = work.documents(viewer).order_by("uploaded_at")
        rows = oldest_first.values_list("template_class__path", "status", "unit", "uploaded_at")
        for path, status, unit, since in rows[:MOST_DOCUMENTS]:
            first = [work.code, Pile().by_age, since.isoformat()]
            piles[group(path, status, unit)].setdefault(work.code, first)[1][
                sum(now - since > a for a in AGES)
            ] += 1
    return [
        [*key, [[*outcome, count] for outcome, count in met[key].items()], list(piles[key].values())]
        for key in dict.fromkeys([*met, *piles])
    ]


class Overview:
    """Computes all the figures. The period limits the share and the error rates, but not the backlog."""

    def __init__(self, counts: Iterable[Sequence[Any]]) -> None:
        """Add up the rows of `count_work`. Those of a unit that has been removed since are left out."""
        self.total = Figures(filters={})
        self._insurers: dict[int | None, Figures] = {}
        self._units: dict[str, Figures] = {}
        self._roots = TemplateClass.objects.filter(parent=None).in_bulk()
        names = dict(Unit.objects.values_list("pk", "name"))
        self._unit_ids = {name: pk for pk, name in names.items()}
        for root, unit, outcomes_met, piles in counts:
            name = unit if isinstance(unit, str) else names.get(unit)
            for figures in () if name is None else self._groups(root, name):
                for *outcome, count in outcomes_met:
                    figures.add(count, *outcome)
                for code, by_age, oldest in piles:
                    for pile in (figures.piles[code], figures.backlog):
                        pile.add(by_age, datetime.fromisoformat(oldest))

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

    def _groups(self, insurer: int | None, unit: str) -> tuple[Figures, ...]:
        """The rows that a document counts in: the total, its insurer (none if unknown) and its unit."""
        root = self._roots.get(insurer)
        if (key := root.pk if root else None) not in self._insurers:
            self._insurers[key] = (
                Figures(root.name, {"template": root.pk}) if root else Figures(_("Not identified"))
            )
        if unit not in self._units:
            # By id, since the list's `unit` filter also finds the units whose names contain this one.
            filters = {"unit_id": self._unit_ids[unit]} if unit in self._unit_ids else {"unit": unit}
            self._units[unit] = (
                Figures(unit, filters) if unit else Figures(_("Without a unit"), {"status": NO_UNIT})
            )
        return self.total, self._insurers[key], self._units[unit]


def _largest_first(rows: Iterable[Figures]) -> list[Figures]:
    return sorted(rows, key=lambda row: (-row.documents - row.backlog.count, fold(row.name)))
