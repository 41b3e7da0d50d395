"""A file's raw cells, as text."""

import csv
import datetime
import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from core.decoding import decode_text
from core.errors import RefusedError, TooLargeError
from core.text import storable

MAX_BYTES = 512 * 2**20  # Also once expanded.
MAX_EXPANSION = 200
ANY_EXPANSION_BELOW = 16 * 2**20
MAX_ROWS = 500_000
MAX_CELLS = 10_000_000
DELIMITERS = ",;\t|"

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
_XLSX_ESCAPE = re.compile("_x00([01][0-9A-F])_")
_PADDED = re.compile(r"0{2,}(\.0+)?")

csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # Empty rows stay, so rows[0] is the user's row 1. Rows may differ in length.
    delimiter: str = ""  # Empty for a workbook.


def read_sheets(data: bytes, filename: str, delimiters: str = DELIMITERS) -> list[Sheet]:
    """The content decides the format; the name only serves messages and names a CSV's one sheet."""
    name = storable(filename)
    _check_expansion(len(data), len(data))
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, name)
    sheets = (
        _read_workbook(data, name) if data.startswith(b"PK\x03\x04") else [_read_csv(data, name, delimiters)]
    )
    if not any(cell.strip() for sheet in sheets for row in sheet.rows for cell in row):
        raise RefusedError("empty_table", _("“%(file)s” is empty.") % {"file": name})
    return sheets


def _not_a_table(name: str) -> RefusedError:
    message = _("“%(file)s” is damaged, locked or not a table. Save it as CSV or XLSX, with no password.")
    return RefusedError("not_a_table", message % {"file": name})


def _most_bytes(packed: int) -> int:
    return min(MAX_BYTES, max(ANY_EXPANSION_BELOW, packed * MAX_EXPANSION))


def _check_expansion(packed: int, expanded: int) -> None:
    if expanded > _most_bytes(packed):
        message = _(
            "A table may hold %(mb)d MB, and expand to %(times)d times its file. Split it into CSV files."
        )
        raise TooLargeError("table_too_large", message % {"mb": MAX_BYTES // 2**20, "times": MAX_EXPANSION})


def _gunzip(data: bytes, name: str) -> bytes:
    try:
        expanded = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_most_bytes(len(data)) + 1)
    except (OSError, EOFError, zlib.error):
        raise _not_a_table(name) from None
    _check_expansion(len(data), len(expanded))
    return expanded


def _collect(rows: Iterable[list[str]], cells: int = 0, quoted: bool = False) -> list[list[str]]:
    """Spreadsheets format rows far below the data, so empty rows at the end neither count nor stay.

    In a CSV, a lone `""` is an empty cell that someone wrote on purpose.
    """
    kept: list[list[str]] = []
    for number, row in enumerate(rows, 1):
        cells += len(row) or 1
        filled = any(row) or (quoted and len(row) == 1)
        if cells > MAX_CELLS or (filled and number > MAX_ROWS):
            message = _("A table may have %(rows)d rows and %(cells)d cells. Split the file.")
            raise TooLargeError("too_many_rows", message % {"rows": MAX_ROWS, "cells": MAX_CELLS})
        if filled:
            kept.extend([[] for _gap in range(number - 1 - len(kept))] + [row])
    return kept


def _read_csv(data: bytes, name: str, delimiters: str) -> Sheet:
    text = None if data.startswith((b"%PDF-", b"\xd0\xcf\x11\xe0")) else decode_text(data)
    if text is None:
        raise _not_a_table(name)
    text = text.rstrip("\x1a")
    if (stated := _SEP_LINE.match(text)) and stated[1] not in '"\r':
        delimiter, text = stated[1], text[stated.end() :]
    else:
        delimiter = max(delimiters, key=lambda candidate: _regularity(text, candidate))
    return Sheet(name, _collect(_parse(text, delimiter), quoted=True), delimiter)


def _parse(text: str, delimiter: str) -> Iterator[list[str]]:
    # Strict, because a lenient reader takes all that follows a stray quote for one cell.
    lines = (line[0] for line in _LINE.finditer(text))
    number = 1
    try:
        for row in csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "):
            yield row
            number += 1
    except csv.Error:
        message = _(
            "Row %(row)d has a quotation mark that is not closed, or not doubled inside a quoted cell."
        )
        raise RefusedError("stray_quote", message % {"row": number}) from None


def _regularity(text: str, delimiter: str) -> tuple[float, int]:
    """The share of the first rows that this delimiter cuts into one same number of cells, and that number."""
    widths: Counter[int] = Counter()
    with suppress(RefusedError):
        for row in islice(filter(None, _parse(text, delimiter)), 200):
            widths[len(row)] += 1
    return max(
        ((count / widths.total(), width) for width, count in widths.items() if width > 1), default=(0, 1)
    )


def _read_workbook(data: bytes, name: str) -> list[Sheet]:
    import openpyxl  # Slow to import, and most commands never need it.

    sheets: list[Sheet] = []
    try:
        _check_expansion(
            len(data), sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        )
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers state a wrong size.
                rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
                cells = sum(len(row) or 1 for done in sheets for row in done.rows)
                sheets.append(Sheet(sheet.title, _collect(rows, cells)))
    except RefusedError:
        raise
    except Exception:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise _not_a_table(name) from None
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
