"""What both kinds of import do with a table's rows."""

import datetime
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.dates import parse_date
from core.errors import RefusedError
from core.tables import Row, Table, cell_fault, name_key, read_table
from documents.retention.history.texts import cell_text

Progress = Callable[[float], None]
Columns = dict[str, str]  # A column's name by its use: text, label, date, id, unit or process.

EMPTY = "empty_text"
CAUSES = {
    EMPTY: gettext_lazy("No text"),
    "extra_cells": gettext_lazy("More cells than the header has; put the text in quotation marks"),
    "faulty_cell": gettext_lazy(
        "A cell with an error, a formula with no saved result, or a number that is not shown in full"
    ),
    "no_label": gettext_lazy("No label"),
    "long_label": gettext_lazy("A label of more than 200 characters"),
    "invalid_date": gettext_lazy("A date that is not written as 2025-12-31 or 31/12/2025"),
    "invalid_external_id": gettext_lazy("An id of more than 200 characters"),
    "invalid_unit": gettext_lazy("A unit of more than 200 characters"),
    "not_your_unit": gettext_lazy("A unit that is not one of yours"),
    "unit_required": gettext_lazy("No unit, and you have several"),
    "invalid_process": gettext_lazy("A process number that is too long, or rounded as in 2.3E+16"),
    "file_too_large": gettext_lazy("A text larger than the limit for an upload"),
}
ROWS_NAMED = 50
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{4}")


@dataclass
class Tally:
    """Counts what became of an import's rows. It holds no text."""

    rows: int
    added: int = 0
    already_there: int = 0
    skipped: dict[str, list[int]] = field(default_factory=dict)

    def skip(self, row: Row, cause: str) -> None:
        self.skipped.setdefault(cause, []).append(row.number)

    def report(self) -> dict[str, Any]:
        """The counts, and the skipped rows by cause. Raises RefusedError when no row could be used."""
        counts = {cause: len(rows) for cause, rows in self.skipped.items()}
        skipped = [
            {"cause": cause, "count": counts[cause], "rows": rows[:ROWS_NAMED]}
            for cause, rows in self.skipped.items()
        ]
        if sum(counts.values()) == self.rows:
            raise RefusedError(
                "no_usable_row", " ".join([_("No row can be used."), *describe_skipped(skipped)])
            )
        empty = counts.pop(EMPTY, 0)
        totals = {"rows": self.rows, "added": self.added, "already_there": self.already_there}
        return {**totals, "empty": empty, "bad": sum(counts.values()), "skipped": skipped}


def describe_skipped(skipped: list[dict[str, Any]]) -> list[str]:
    return [
        _("%(cause)s (%(count)d): row %(rows)s.")
        % {
            "cause": CAUSES[entry["cause"]],
            "count": entry["count"],
            "rows": ", ".join(map(str, entry["rows"]))
            + (", …" if entry["count"] > len(entry["rows"]) else ""),
        }
        for entry in skipped
    ]


def read_columns(data: bytes, filename: str, columns: Columns, sheet: str = "") -> Table:
    if "label" in columns and name_key(columns["label"]) == name_key(columns["text"]):
        raise RefusedError("same_column", _("The texts and the labels must be in different columns."))
    table = read_table(data, filename, list(columns.values()), sheet)
    if "date" in columns:
        _refuse_month_first(table, columns["date"])
    return table


def usable_rows(
    table: Table, columns: Columns, tally: Tally, progress: Progress
) -> Iterator[tuple[Row, str, datetime.date | None]]:
    """Each row that has a text, with that text and its date. The others go into the tally."""
    for done, row in enumerate(table.rows):
        progress(done / len(table.rows))
        if any(cell_fault(row.shown(column)) for column in columns.values()):
            tally.skip(row, "faulty_cell")
            continue
        text = "" if row.is_heading else cell_text(row[columns["text"]])
        if row.overflows or not any(map(str.isalpha, text)):
            tally.skip(row, "extra_cells" if row.overflows else EMPTY)
            continue
        try:
            date = parse_date(row[columns.get("date", "")].replace("/", "-"))
        except RefusedError:
            tally.skip(row, "invalid_date")
        else:
            yield row, text, date


def _refuse_month_first(table: Table, column: str) -> None:
    """Refuse a table whose dates have the month first.

    Skipping only its impossible dates would leave the others silently swapped.
    """
    dates = [(row, found) for row in table.rows if (found := _YEAR_LAST.match(row.shown(column)))]
    if any(int(found[1]) > 12 for _row, found in dates):
        return
    for row, found in dates:
        if 12 < int(found[2]) <= 31:
            message = _(
                "Row %(row)d has the month first (%(date)s). Write dates as 2025-12-31 or 31/12/2025."
            )
            raise RefusedError("month_first", message % {"row": row.number, "date": found[0]})
