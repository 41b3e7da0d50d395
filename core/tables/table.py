"""A sheet's rows under their header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.tables.sheets import DELIMITERS, Sheet, read_sheets
from core.text import fold, storable

HEADER_WITHIN = 50
_LONGEST_NAME = 200


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", fold(name[:_LONGEST_NAME])) or name.strip()


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    places: dict[str, int]
    overflows: bool  # It has cells beyond the header, so a delimiter inside a text may have shifted them.

    def __getitem__(self, column: str) -> str:
        """The cell without surrounding space; empty where the row or the table lacks the column."""
        place = self.places.get(name_key(column), len(self.cells))
        return self.cells[place].strip() if place < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    sheet: str
    columns: list[str]
    rows: list[Row]

    def find(self, *names: str) -> str | None:
        """The first of these names that is a column, in the file's own spelling."""
        spelled = {name_key(column): column for column in self.columns}
        return next((spelled[key] for key in map(name_key, names) if key in spelled), None)


def read_table(data: bytes, filename: str, required: Sequence[str] = ()) -> Table:
    """The first sheet with a row that names every required column; with none required, a likely header."""
    sheets = read_sheets(data, filename)
    found = _find_header(sheets, required)
    if found is None and required and sheets[0].delimiter:
        found = _with_another_delimiter(data, filename, required)
    if found is None:
        raise _missing(sheets, required)
    sheet, top = found
    if sheet.delimiter and len(sheet.rows[top]) == 1 and any(len(row) > 1 for row in sheet.rows[top:]):
        # In a file of one column, a comma is part of the text.
        sheet = read_sheets(data, filename, "\x1f")[0]
    return _table(sheet, top, required)


def _with_another_delimiter(data: bytes, filename: str, required: Sequence[str]) -> tuple[Sheet, int] | None:
    for delimiter in DELIMITERS:
        try:
            if found := _find_header(read_sheets(data, filename, delimiter), required):
                return found
        except RefusedError:
            continue
    return None


def _find_header(sheets: list[Sheet], required: Sequence[str]) -> tuple[Sheet, int] | None:
    wanted = set(map(name_key, required))
    for sheet in sheets:
        if not wanted and sheet.rows:
            return sheet, _likely_header(sheet)
        for top, row in enumerate(sheet.rows[:HEADER_WITHIN]):
            if wanted <= set(map(name_key, row)):
                return sheet, top
    return None


def _likely_header(sheet: Sheet) -> int:
    """The first row that is about as wide as the data; titles are narrower."""
    widths = [sum(1 for cell in row if cell.strip()) for row in sheet.rows[:HEADER_WITHIN]]
    usual = max(((count, width) for width, count in Counter(widths).items() if width), default=(0, 0))[1]
    return next(top for top, width in enumerate(widths) if width >= usual)


def _names(row: list[str]) -> list[str]:
    return [storable(cell)[:_LONGEST_NAME] for cell in row if cell.strip()]


def _missing(sheets: list[Sheet], required: Sequence[str]) -> RefusedError:
    wanted = set(map(name_key, required))
    likely = [sheet.rows[_likely_header(sheet)] for sheet in sheets if sheet.rows]
    others = [row for sheet in sheets for row in sheet.rows[:HEADER_WITHIN]]
    header = max(likely + others, key=lambda row: len(wanted & set(map(name_key, row))))
    missing = [name for name in required if name_key(name) not in map(name_key, header)]
    message = _("There is no column %(missing)s. The columns found are: %(found)s.") % {
        "missing": ", ".join(f"“{name}”" for name in missing),
        "found": ", ".join(name[:40] for name in _names(header)[:30]),
    }
    return RefusedError("missing_column", message)


def _table(sheet: Sheet, top: int, required: Sequence[str]) -> Table:
    header = sheet.rows[top]
    keys = [name_key(cell) for cell in header]
    for name in required:
        if keys.count(name_key(name)) > 1:
            message = _("More than one column is named “%(name)s”. Rename one of them.")
            raise RefusedError("repeated_column", message % {"name": name})
    places = {key: place for place, key in reversed(list(enumerate(keys))) if key}
    rows = [
        Row(number, cells, places, bool(sheet.delimiter and "".join(cells[len(header) :]).strip()))
        for number, cells in enumerate(sheet.rows[top + 1 :], top + 2)
        if (any(map(str.strip, cells)) or (sheet.delimiter and len(cells) == len(header) == 1))
        and cells != header  # Printed reports repeat their header.
    ]
    return Table(sheet.name, _names(header), rows)
