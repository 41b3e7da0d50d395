"""A file's raw cells, as text."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from core.decoding import decode_text
from core.errors import RefusedError, TooLargeError
from core.tables.packing import MAX_BYTES, ZIP, allowed_bytes, count_cells, not_a_table, unpacked
from core.tables.workbooks import KINDS, ask_child, workbook_kind
from core.text import storable
from core.workbooks.grid import Allowance

MAX_ROWS = 500_000
MAX_COLUMNS = 16_384  # As in Excel.
MAX_CELLS = 10_000_000
MAX_CELL_CHARACTERS = 8_000_000
BYTES_A_CELL = 16  # Of what a workbook may expand to, so that a small file cannot repeat a cell for ever.
DELIMITERS = ",;\t|"

_SAMPLE = 2**21  # Characters from which the delimiter is told.
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,8}\n|\r)|[^\r\n]+")

csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # Empty rows stay, so rows[0] is the user's row 1. Rows may differ in length.
    delimiter: str = ""  # Empty for a workbook.
    remarks: tuple[str, ...] = ()  # What is hidden, for whoever imports it.


def read_sheets(data: bytes, filename: str, delimiters: str = DELIMITERS) -> list[Sheet]:
    """Read the visible sheets. The content decides the format; the name serves messages and names a CSV."""
    name = storable(filename)
    data = unpacked(data, name)
    sheets = read_workbook(data, name) if workbook_kind(data) else [_read_csv(data, name, delimiters)]
    if not any(cell.strip() for sheet in sheets for row in sheet.rows for cell in row):
        raise RefusedError("empty_table", with_remarks(_("“%(file)s” is empty.") % {"file": name}, sheets))
    return sheets


def with_remarks(message: str, sheets: Iterable[Sheet]) -> str:
    """Add to a refusal what the sheets hide, since that may be what is missing."""
    return " ".join([message, *dict.fromkeys(remark for sheet in sheets for remark in sheet.remarks)])


def _too_many() -> TooLargeError:
    message = _("A table may have %(rows)d rows and %(cells)d cells. Split the file.")
    return TooLargeError("too_many_rows", message % {"rows": MAX_ROWS, "cells": MAX_CELLS})


def _too_wide(row: int) -> TooLargeError:
    message = _("Row %(row)d has more than %(columns)d columns.")
    return TooLargeError("too_many_columns", message % {"row": row, "columns": MAX_COLUMNS})


def _filled(rows: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty, with their numbers, and enforce the limits on size.

    Spreadsheets format rows far below the data, so empty rows do not count towards MAX_ROWS. A lone `""` is
    an empty cell that someone wrote on purpose.
    """
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row) or 1
        filled = any(row) or len(row) == 1
        if cells > MAX_CELLS or (filled and number > MAX_ROWS):
            raise _too_many()
        if len(row) > MAX_COLUMNS:
            raise _too_wide(number)
        if filled:
            yield number, row


def _collect(filled: Iterable[tuple[int, list[str]]]) -> list[list[str]]:
    kept: list[list[str]] = []
    for number, row in filled:
        kept.extend([[] for _gap in range(number - 1 - len(kept))] + [row])
    return kept


def _read_csv(data: bytes, name: str, delimiters: str) -> Sheet:
    if (text := decode_text(data)) is None:
        raise not_a_table(name)
    if not text[-9:].strip("\r\n") or text.endswith("\x1a"):  # Only then, since it copies the text.
        text = text.rstrip("\x1a\r\n")
    if (stated := _SEP_LINE.match(text)) and stated[1] not in '"\r':
        delimiter, text = stated[1], text[stated.end() :]
    else:
        delimiter = max(delimiters, key=lambda candidate: _regularity(text[:_SAMPLE], candidate))
    lines = text.count("\n") + text.count("\r") + 1
    if lines > MAX_ROWS or lines + text.count(delimiter) > MAX_CELLS:
        # A first pass that keeps nothing refuses it before it fills the memory.
        deque(_filled(_parse(text, delimiter)), maxlen=0)
    return Sheet(name, _collect(_filled(_parse(text, delimiter))), delimiter)


def _parse(text: str, delimiter: str) -> Iterator[list[str]]:
    mark = re.escape(delimiter)
    too_wide = re.compile(rf'(?:(?> *+"[^"]*+(?:""[^"]*+)*+"|[^{mark}\r\n]*+){mark}){{{MAX_COLUMNS}}}')
    number, start, end = 1, 0, 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in _LINE.finditer(text):
            # The csv module would build the whole row first, at many times its size.
            if end - start < MAX_COLUMNS <= line.end() - start and too_wide.match(text, start):
                raise _too_wide(number)
            end = line.end()
            yield line[0]

    try:
        # Strict, because a lenient reader takes all that follows a stray quote for one cell.
        for row in csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "):
            yield row
            number, start = number + 1, end
    except csv.Error as error:
        if "field limit" in str(error):
            message = _(
                "Row %(row)d has a cell of more than %(most)d characters, or an unclosed quotation mark."
            )
            raise TooLargeError(
                "cell_too_long", message % {"row": number, "most": MAX_CELL_CHARACTERS}
            ) from None
        message = _(
            "Row %(row)d has a quotation mark that is not closed, or not doubled inside a quoted cell."
        )
        raise RefusedError("stray_quote", message % {"row": number}) from None


def _regularity(text: str, delimiter: str) -> tuple[float, int]:
    """Score a delimiter: the share of the first rows that it cuts into equally many cells, and how many."""
    widths: Counter[int] = Counter()
    with suppress(RefusedError):
        for row in islice(filter(None, islice(_parse(text, delimiter), 5000)), 200):
            widths[len(row)] += 1
    return max(
        ((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 1)
    )


def read_workbook(data: bytes, name: str, most: int = MAX_BYTES, cells: int = MAX_CELLS) -> list[Sheet]:
    """Read the visible sheets of an unpacked workbook, which may come to `most` characters and `cells`."""
    if data.startswith(ZIP) and count_cells(data) > cells:
        raise _too_many()
    if (kind := workbook_kind(data)) not in KINDS:
        message = _(
            "“%(file)s” is in the format %(format)s, which is not read. "
            "Open it in a spreadsheet, and save it as XLSX."
        )
        raise RefusedError("not_a_table", message % {"file": name, "format": kind})
    allowed = allowed_bytes(data, most)
    answer = ask_child(
        kind, data, Allowance(MAX_ROWS, MAX_COLUMNS, min(cells, allowed // BYTES_A_CELL), allowed)
    )
    if "problem" in answer:
        raise _refusal(name, *answer["problem"])
    hidden = [storable(sheet["name"])[:40] for sheet in answer["sheets"] if sheet["hidden"]]
    sheets = [
        Sheet(storable(sheet["name"]), _collect(sheet["rows"]), remarks=tuple(_remarks(sheet, hidden)))
        for sheet in answer["sheets"]
        if not sheet["hidden"] and sheet["rows"]
    ]
    return sheets or [Sheet(name, [], remarks=tuple(_remarks({}, hidden)))]


def _remarks(sheet: dict[str, Any], hidden_sheets: list[str]) -> Iterator[str]:
    if hidden_sheets:
        yield _("Hidden sheets are not read: %(names)s.") % {"names": listed(hidden_sheets)}
    if rows := sheet.get("hidden_rows"):
        yield _("Hidden rows are read like the others: %(rows)s.") % {"rows": listed(rows)}
    if sheet.get("hidden_columns"):
        yield _("Hidden columns are read only where no visible column takes their place.")


def listed(items: Sequence[object], most: int = 20) -> str:
    return ", ".join(map(str, items[:most])) + ", …" * (len(items) > most)


def _refusal(name: str, code: str, row: int = 0) -> RefusedError:
    match code:
        case "too_many_rows":
            return _too_many()
        case "too_many_columns":
            return _too_wide(row)
        case "too_large":
            message = _("“%(file)s” is too large once its cells are laid out. Split it into CSV files.")
            return TooLargeError("table_too_large", message % {"file": name})
        case "locked":
            message = _("“%(file)s” has a password. Save a copy without one.")
            return RefusedError("not_a_table", message % {"file": name})
    return not_a_table(name)
