"""Finding and counting documents."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.formats import number_format

from core.models import User
from core.text import fold
from documents.access import documents_for, visible
from documents.fulltext.engines import holding
from documents.fulltext.index import not_fully_indexed
from documents.fulltext.words import parse_query
from documents.models import NEEDS_A_PERSON, Document, Status
from documents.reading import Problem
from models_registry.models import Example, TemplateClass

WAITING, LOCKED, UNINDEXED, NO_UNIT = "waiting", "locked", "unindexed", "no_unit"
STATUS_FILTERS = (*Status.values, WAITING, LOCKED, UNINDEXED, NO_UNIT)
COUNT_UP_TO = 1000
MOST_UNITS = 5000

# An unknown document keeps its nearest class, but does not belong to it.
_CLASSED = ~Q(status=Status.UNKNOWN)
# One step through the index for each unit, where DISTINCT would read every document.
_UNITS = """
    WITH RECURSIVE units(name) AS (
        SELECT MIN(unit) FROM documents_document
        UNION ALL
        SELECT (SELECT MIN(unit) FROM documents_document WHERE unit > name) FROM units WHERE name IS NOT NULL
    ) SELECT name FROM units WHERE name IS NOT NULL LIMIT %s
"""


class Mark(NamedTuple):
    """A badge on the rows that fit it, and a filter for them."""

    label: object
    tone: str  # The badge's class. Without one, it is only a filter.
    fitting: Callable[[], Q]


MARKS: dict[str, Mark] = {}
"""From the layers above, by the code that the `mark` filter takes."""


@dataclass(frozen=True)
class Tally:
    """A count that stops just past `COUNT_UP_TO`, and is then shown as "1,000+"."""

    number: int = 0

    @property
    def capped(self) -> bool:
        return self.number > COUNT_UP_TO

    def __bool__(self) -> bool:
        return self.number > 0

    def __str__(self) -> str:
        return number_format(min(self.number, COUNT_UP_TO), force_grouping=True) + "+" * self.capped


@dataclass(frozen=True)
class Branch:
    """A class, with the counts of itself and everything below it."""

    node: TemplateClass
    depth: int
    documents: int
    examples: int


def tally(rows: QuerySet[Any]) -> Tally:
    return Tally(rows.order_by()[: COUNT_UP_TO + 1].count())


def find_documents(filters: Mapping[str, Any]) -> QuerySet[Document]:
    """Find the documents that fit the filters, newest first.

    `filters` are the cleaned values of `forms.FilterForm`, and may add a Q as `also`.
    """
    found = Document.objects.filter(fitting_filters(filters), filters.get("also", Q()))
    if terms := parse_query(filters.get("q") or ""):
        found = found.filter(pk__in=holding(terms))
    return found.select_related("template_class").order_by(f"-{sort_key(filters)}", "-pk")


def fitting_filters(filters: Mapping[str, Any]) -> Q:
    """A filter for documents, from all of the list's filters but its words."""
    wanted = _with_status(filters.get("status")) & Q(**_date_bounds(filters))
    if node := filters.get("template"):
        wanted &= in_classes(ids_within(node))
    if unit := filters.get("unit"):
        wanted &= Q(unit__in=_units_like(unit))
    return wanted


def ids_within(node: TemplateClass) -> list[int]:
    """The class's id, then the ids of those below it."""
    below = TemplateClass.objects.filter(path__startswith=f"{node.path}/").values_list("pk", flat=True)
    return [node.pk, *below]


def in_classes(ids: Iterable[int]) -> Q:
    return _CLASSED & Q(template_class__in=ids)


def sort_key(filters: Mapping[str, Any]) -> str:
    """The column that orders the list: the documents' own date if that is filtered, so one index serves."""
    return "date" if filters.get("date_from") or filters.get("date_to") else "uploaded_at"


def count_by_status(viewer: User | None = None) -> dict[str, Tally]:
    return {status: tally(documents_for(viewer).filter(status=status)) for status in Status.values}


def _with_status(status: str | None) -> Q:
    if status == UNINDEXED:
        return not_fully_indexed()
    if status == NO_UNIT:
        return Q(unit="")
    if status == LOCKED:
        return Q(reason=Problem.PASSWORD_NEEDED.value)
    return Q(status__in=NEEDS_A_PERSON if status == WAITING else [status]) if status else Q()


def _date_bounds(filters: Mapping[str, Any]) -> dict[str, datetime.date]:
    bounds = {"date__gte": filters.get("date_from"), "date__lte": filters.get("date_to")}
    for key, lookup, time in (
        ("uploaded_from", "uploaded_at__gte", datetime.time.min),
        ("uploaded_to", "uploaded_at__lte", datetime.time.max),
    ):
        if day := filters.get(key):
            # On the calendar's first and last days, the moment in UTC may not exist.
            day = min(max(day, datetime.date(2, 1, 1)), datetime.date(9998, 1, 1))
            bounds[lookup] = datetime.datetime.combine(day, time, timezone.get_current_timezone())
    return {lookup: value for lookup, value in bounds.items() if value}


def _units_like(text: str) -> list[str]:
    """The text itself, and the units that hold it whatever the case and accents."""
    with connection.cursor() as cursor:
        cursor.execute(_UNITS, [MOST_UNITS])
        return list({text, *(name for (name,) in cursor.fetchall() if fold(text) in fold(name))})


def class_tree(viewer: User | None = None) -> list[Branch]:
    """Every class, each directly followed by those below it. Examples are counted across units."""
    nodes = sorted(TemplateClass.objects.all(), key=lambda node: node.path.split("/"))
    documents = rolled_up(nodes, count_by_template(viewer, [node.pk for node in nodes]))
    examples = rolled_up(nodes, dict(Example.objects.values_list("template_class").annotate(Count("pk"))))
    return [Branch(node, node.path.count("/"), documents[node.path], examples[node.path]) for node in nodes]


def count_by_template(viewer: User | None, ids: Iterable[int]) -> Counter[int]:
    """All of their documents are counted in an index alone. The few that do not belong are then taken off."""
    documents = visible(viewer, Document.with_binned).values_list("template_class")
    every, unknown = (
        Counter(dict(documents.filter(some).annotate(count=Count("*"))))
        for some in (Q(template_class__in=ids), Q(status=Status.UNKNOWN, binned_at=None))
    )
    # Asked to group these, SQLite would pass over the bin's index and read every document.
    binned = Counter(pk for (pk,) in documents.filter(binned_at__isnull=False))
    return every - unknown - binned


def rolled_up(nodes: Iterable[Any], own: Mapping[int, int]) -> Counter[str]:
    """By each template's path, its own count and those of the templates inside it."""
    totals: Counter[str] = Counter()
    for node in nodes:
        path = node.path
        while path:
            totals[path] += own.get(node.pk, 0)
            path = path.rpartition("/")[0]
    return totals
