"""A file's raw cells, as text."""

import csv
import datetime
import io
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from core.decoding import decode_text
from core.errors import RefusedError, TooLargeError
from core.tables.packing import ZIP, count_cells, not_a_table, unpacked
from core.text import storable

MAX_ROWS = 500_000
MAX_COLUMNS = 16_384  # As in Excel.
MAX_CELLS = 10_000_000
MAX_CELL_CHARACTERS = 8_000_000
DELIMITERS = ",;\t|"

_SAMPLE = 2**21  # Characters from which the delimiter is told.
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,8}\n|\r)|[^\r\n]+")
_XLSX_ESCAPE = re.compile("_x00([01][0-9A-F])_")
_PADDED = re.compile(r"0{2,}(\.0+)?")

csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # Empty rows stay, so rows[0] is the user's row 1. Rows may differ in length.
    delimiter: str = ""  # Empty for a workbook.


def read_sheets(data: bytes, filename: str, delimiters: str = DELIMITERS) -> list[Sheet]:
    """The content decides the format; the name only serves messages and names a CSV's one sheet."""
    name = storable(filename)
    data = unpacked(data, name)
    sheets = _read_workbook(data, name) if data.startswith(ZIP) else [_read_csv(data, name, delimiters)]
    if not any(cell.strip() for sheet in sheets for row in sheet.rows for cell in row):
        raise RefusedError("empty_table", _("“%(file)s” is empty.") % {"file": name})
    return sheets


def _too_many() -> TooLargeError:
    message = _("A table may have %(rows)d rows and %(cells)d cells. Split the file.")
    return TooLargeError("too_many_rows", message % {"rows": MAX_ROWS, "cells": MAX_CELLS})


def _too_wide(row: int) -> TooLargeError:
    message = _("Row %(row)d has more than %(columns)d columns.")
    return TooLargeError("too_many_columns", message % {"row": row, "columns": MAX_COLUMNS})


def _filled(
    rows: Iterable[list[str]], cells: int = 0, quoted: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Spreadsheets format rows far below the data, so empty rows at the end neither count nor stay.

    In a CSV, a lone `""` is an empty cell that someone wrote on purpose.
    """
    for number, row in enumerate(rows, 1):
        cells += len(row) or 1
        filled = any(row) or (quoted and len(row) == 1)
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
    text = None if data.startswith((b"%PDF-", b"\xd0\xcf\x11\xe0")) else decode_text(data)
    if text is None:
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
        deque(_filled(_parse(text, delimiter), quoted=True), maxlen=0)
    return Sheet(name, _collect(_filled(_parse(text, delimiter), quoted=True)), delimiter)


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
    """The share of the first rows that this delimiter cuts into one same number of cells, and that number."""
    widths: Counter[int] = Counter()
    with suppress(RefusedError):
        for row in islice(filter(None, islice(_parse(text, delimiter), 5000)), 200):
            widths[len(row)] += 1
    return max(
        ((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 1)
    )


def _read_workbook(data: bytes, name: str) -> list[Sheet]:
    import openpyxl  # Slow to import, and most commands never need it.

    sheets: list[Sheet] = []
    try:
        if count_cells(data) > MAX_CELLS:
            raise _too_many()
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers state a wrong size.
                rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                cells = sum(len(row) or 1 for done in sheets for row in done.rows)
                sheets.append(Sheet(sheet.title, _collect(_filled(rows, cells))))
    except RefusedError:
        raise
    except Exception:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise not_a_table(name) from None
    return sheets


def _cell_text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return _XLSX_ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).replace("\x00", "")
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case int() | float() if not isinstance(value, bool):
            if padded := _PADDED.fullmatch(cell.number_format):  # A code such as 018.1.
                return f"{value:0{len(padded[0])}.{len(padded[1] or '.') - 1}f}"
            return str(value) if isinstance(value, int) else f"{value:.15g}"
    return str(value)
