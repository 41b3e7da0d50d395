"""A sheet's rows under their header, and the cells whose value cannot be trusted."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.tables.sheets import DELIMITERS, Sheet, listed, read_sheets, with_remarks
from core.text import fold, storable
from core.workbooks.grid import NO_RESULT, SPANNED
from core.workbooks.masks import UNCERTAIN

HEADER_WITHIN = 50
_LONGEST_NAME = 200

# As Excel and LibreOffice show them in English and Portuguese, which is also how they reach a CSV.
_ERROR = re.compile(r"#(?:N/[AD]|[A-ZÚ/0]{3,12}[!?]|GETTING_DATA|#{4,})|Erro?:5\d\d")


def name_key(name: str) -> str:
    """Reduce a column's name for comparing, without case, accents, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", fold(name[:_LONGEST_NAME])) or name.strip()


def cell_fault(text: str) -> str:
    """Say what is wrong with a cell and how to mend it. Empty for a sound cell."""
    if text == NO_RESULT:
        return _("Its formula has no saved result. Open the file in a spreadsheet, and save it again.")
    if text.startswith(UNCERTAIN):
        message = _("It holds the number %(number)s, but may show or mean another. Type it as text.")
        return message % {"number": text.removeprefix(UNCERTAIN).strip()[:40]}
    if _ERROR.fullmatch(text):
        return _("It holds the error “%(error)s”.") % {"error": text[:20]}
    return ""


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: list[str]
    places: dict[str, int]
    overflows: bool  # It has cells beyond the header, so a delimiter inside a text may have shifted them.

    def __getitem__(self, column: str) -> str:
        """Read a cell. Raises RefusedError where it holds a spreadsheet's error in place of a value."""
        if fault := cell_fault(text := self.shown(column)):
            where = _("Row %(row)d, column “%(column)s”:") % {"row": self.number, "column": column}
            raise RefusedError("faulty_cell", f"{where} {fault}")
        return text

    def shown(self, column: str) -> str:
        """Give a cell's text, stripped and unchecked. Empty where the row or the table lacks the column."""
        place = self.places.get(name_key(column), len(self.cells))
        return self.cells[place].strip() if place < len(self.cells) else ""

    @property
    def is_heading(self) -> bool:
        """Whether it is a single cell, merged over other columns."""
        spans = any(self.cells[place : place + 1] == [SPANNED] for place in self.places.values())
        return spans and len({cell for cell in self.cells if cell.strip()}) == 1


@dataclass(frozen=True)
class Table:
    sheet: str
    columns: list[str]
    rows: list[Row]
    sheets: list[str] = field(default_factory=list)  # All that could be chosen.
    remarks: list[str] = field(default_factory=list)  # What was hidden or left unread.

    def find(self, *names: str) -> str | None:
        """Find the first of these names that is a column, and give it in the file's own spelling."""
        spelled = {name_key(column): column for column in self.columns}
        return next((spelled[key] for key in map(name_key, names) if key in spelled), None)


def read_table(data: bytes, filename: str, required: Sequence[str] = (), sheet_name: str = "") -> Table:
    """Read the named sheet, or the first with a row that names every required column.

    With none required, it is the fullest sheet under a likely header.
    """
    sheets = read_sheets(data, filename)
    found = _find_headers(sheets, required)
    if not found and required and sheets[0].delimiter:
        found = _with_another_delimiter(data, filename, required)
    chosen = [pair for pair in found if sheet_name in ("", pair[0].name)]
    names = [sheet.name for sheet, _top in found]
    if found and not chosen:
        message = _("The sheets that have these columns are: %(names)s.") % {"names": listed(names)}
        raise RefusedError("no_sheet", message)
    if not chosen:
        raise _missing(sheets, required)
    sheet, top = chosen[0]
    if sheet.delimiter and len(sheet.rows[top]) == 1 and any(len(row) > 1 for row in sheet.rows[top:]):
        # In a file of one column, a comma is part of the text.
        sheet = read_sheets(data, filename, "\x1f")[0]
    remarks = list(sheet.remarks)
    if required and (others := [name for name in names if name != sheet.name]):
        message = _("Only the sheet “%(sheet)s” is read. These have the same columns: %(names)s.")
        remarks.append(message % {"sheet": sheet.name, "names": listed(others)})
    return Table(sheet.name, _names(sheet.rows[top]), _rows(sheet, top, required), names, remarks)


def _with_another_delimiter(data: bytes, filename: str, required: Sequence[str]) -> list[tuple[Sheet, int]]:
    for delimiter in DELIMITERS:
        with suppress(RefusedError):
            if found := _find_headers(read_sheets(data, filename, delimiter), required):
                return found
    return []


def _find_headers(sheets: list[Sheet], required: Sequence[str]) -> list[tuple[Sheet, int]]:
    """List the sheets that fit, the likeliest first, each with the index of its header."""
    if not (wanted := set(map(name_key, required))):
        # A cover or a page of instructions has few cells side by side.
        fullest = sorted(sheets, key=lambda sheet: -sum(width for width in _widths(sheet) if width > 1))
        return [(sheet, _likely_header(sheet)) for sheet in fullest]
    found = []
    for sheet in sheets:
        tops = (
            top for top, row in enumerate(sheet.rows[:HEADER_WITHIN]) if wanted <= set(map(name_key, row))
        )
        found += [(sheet, top) for top in islice(tops, 1)]
    return sorted(found, key=lambda pair: pair[1] == len(pair[0].rows) - 1)  # A bare header comes last.


def _widths(sheet: Sheet) -> list[int]:
    return [sum(1 for cell in row if cell.strip()) for row in sheet.rows[:HEADER_WITHIN]]


def _likely_header(sheet: Sheet) -> int:
    """Guess the header's row: the first that is about as wide as the data, since titles are narrower."""
    widths = _widths(sheet)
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
    return RefusedError("missing_column", with_remarks(message, sheets))


def _rows(sheet: Sheet, top: int, required: Sequence[str]) -> list[Row]:
    header = sheet.rows[top]
    keys = [name_key(cell) for cell in header]
    for name in required:
        if keys.count(name_key(name)) > 1:
            message = _("More than one column is named “%(name)s”. Rename one of them.")
            raise RefusedError("repeated_column", with_remarks(message % {"name": name}, [sheet]))
    places = {key: place for place, key in reversed(list(enumerate(keys))) if key}
    rows = [
        Row(number, cells, places, bool(sheet.delimiter and "".join(cells[len(header) :]).strip()))
        for number, cells in enumerate(sheet.rows[top + 1 :], top + 2)
        if (any(map(str.strip, cells)) or (sheet.delimiter and len(cells) == len(header) == 1))
        and cells != header  # Printed reports repeat their header.
    ]
    # A name that is merged down over a second row of the header is found in that row too.
    if rows and required and not sheet.delimiter:
        return rows[all(name_key(rows[0].shown(name)) == name_key(name) for name in required) :]
    return rows
