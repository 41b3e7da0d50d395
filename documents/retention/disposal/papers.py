"""The figures on a batch's papers."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from documents.retention.disposal.models import Batch, Item, Line, Spared
from documents.retention.schedule.hierarchy import code_order

_FIGURES = {
    "quantity": Count("pk"),
    "undated": Count("pk", filter=Q(year=None)),
    "first_year": Min("year"),
    "last_year": Max("year"),
    "page_count": Sum("pages", default=0),
    "byte_count": Sum("size", default=0),
}


@dataclass(frozen=True)
class Row:
    quantity: int
    undated: int
    first_year: int | None
    last_year: int | None
    page_count: int
    byte_count: int

    @property
    def undated_remark(self) -> str:
        text = ngettext("%(count)d record has no date.", "%(count)d records have no date.", self.undated)
        return text % {"count": self.undated} if self.undated else ""


@dataclass(frozen=True)
class Table:
    rows: list[tuple[Line, Row]]
    total: Row

    @property
    def editions(self) -> list[str]:
        return sorted({line.edition for line, _row in self.rows})


def list_table(batch: Batch) -> Table:
    """The figures of the elimination list: all that was submitted, whatever became of each record since."""
    return _table(batch, batch.items.all())


def certificate_table(batch: Batch) -> Table:
    return _table(batch, batch.items.filter(state=Item.State.ELIMINATED))


def spared_counts(batch: Batch) -> list[tuple[Spared, int]]:
    counts = batch.items.filter(state=Item.State.SPARED).values_list("spared").annotate(Count("pk"))
    return [(Spared(reason), count) for reason, count in counts.order_by("spared")]


def dates_in_full(batch: Batch) -> dict[str, str]:
    """The batch's dates written out. Portuguese months are lowered, since Django capitalises them."""
    written = {}
    for name in ("drafted_at", "submitted_at", "approved_at", "published_on", "wait_ends_on", "closed_at"):
        day = getattr(batch, name)
        text = (
            date_format(timezone.localdate(day) if isinstance(day, datetime.datetime) else day) if day else ""
        )
        written[name] = text.lower() if get_language() == "pt-br" else text
    return written


def spreadsheet(batch: Batch) -> tuple[list[str], list[list[object]]]:
    header = [_("Code"), _("Subject"), _("Edition"), _("First year"), _("Last year"), _("Quantity")]
    header += [_("Page count"), _("Bytes"), _("Remarks")]
    table = list_table(batch)
    rows = [_cells(row, line.code, line.subject, line.edition, line.remarks) for line, row in table.rows]
    return header, [*rows, _cells(table.total, _("Total"))]


def _cells(row: Row, code: str, subject: str = "", edition: str = "", remarks: str = "") -> list[object]:
    figures = [row.first_year, row.last_year, row.quantity, row.page_count, row.byte_count]
    return [code, subject, edition, *figures, f"{remarks} {row.undated_remark}".strip()]


def _table(batch: Batch, items: QuerySet[Item]) -> Table:
    lines = batch.lines.in_bulk()
    figures: Iterable[Any] = items.values("line").annotate(**_FIGURES)
    rows = [(lines[values.pop("line")], Row(**values)) for values in figures]
    rows.sort(key=lambda pair: (pair[0].edition, code_order(pair[0].code)))
    return Table(rows, Row(**items.aggregate(**_FIGURES)))
