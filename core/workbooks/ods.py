"""Reads OpenDocument spreadsheets, through calamine.

For these calamine gives no merged cells and no hidden rows or columns, nor what a number or an error shows.
Those are taken from the XML, and first, because calamine lays out every repeated cell on opening.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import iterparse
from python_calamine import load_workbook

from core.workbooks.cells import fill, is_hidden
from core.workbooks.grid import NO_RESULT, Allowance, Grid, UnreadError
from core.workbooks.masks import checked, plain

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_SHORTENED = re.compile(r"-?[0-9.,]+E[+-]?[0-9]+|#+", re.IGNORECASE)  # To fit its column.
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    package = ZipFile(io.BytesIO(data))
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadError("locked")
    grids = list(_mark(package.open("content.xml"), allowance))
    book = load_workbook(io.BytesIO(data))
    for grid, sheet in zip(grids, book.sheets_metadata, strict=True):
        if is_hidden(sheet):
            yield Grid(sheet.name, allowance, hidden=True)
        else:
            fill(grid, book.get_sheet_by_name(sheet.name), {})
            yield grid


def _mark(content: IO[bytes], allowance: Allowance) -> Iterator[Grid]:
    """Start a grid for each sheet, with all that calamine leaves out."""
    grid, row, column, trial = Grid("", allowance), 0, 0, replace(allowance)
    for _event, element in iterparse(content):
        hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
        if element.tag == f"{_TABLE}table-column":
            grid.hidden_columns += [range(column, column := column + _count(element, "columns"))] * hidden
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row := row + _count(element, "rows"))
            grid.hidden_rows += [rows] * hidden
            _mark_cells(grid, element, rows, trial)
            element.clear()
        elif element.tag == f"{_TABLE}table":
            grid.name = element.get(f"{_TABLE}name", "")
            yield grid
            grid, row, column = Grid("", allowance), 0, 0


def _mark_cells(grid: Grid, row: Element, rows: range, trial: Allowance) -> None:
    column = 0
    for cell in row:
        across = _count(cell, "columns")
        if filled := len(cell) or cell.get(f"{_OFFICE}value-type") or cell.get(f"{_TABLE}formula"):
            grid.reach(rows.stop, column + across)
            trial.spend(len(rows) * across, len(rows) * across * sum(map(len, cell.itertext())))
            grid.put(rows.start, column, _shown(cell), len(rows), across)
        for number in rows if filled else rows[:1]:
            grid.merge(number, column, _count(cell, "rows", "spanned"), _count(cell, "columns", "spanned"))
        column += across


def _count(element: Element, lines: str, how: str = "repeated") -> int:
    return max(1, int(element.get(f"{_TABLE}number-{lines}-{how}", 1)))


def _shown(cell: Element) -> str:
    """Give what a number or a faulty formula shows. Empty for any other cell."""
    paragraph, number = cell.find(f"{_TEXT}p"), cell.get(f"{_OFFICE}value")
    shown = "" if paragraph is None else "".join(paragraph.itertext()).strip()
    if cell.get(f"{_TABLE}formula"):
        if re.match(r"#\w|Erro?:", shown):
            return shown
        if paragraph is None and not cell.get(f"{_OFFICE}value-type"):
            return NO_RESULT
    if not number:
        return ""
    value = float(number)
    if _SHORTENED.fullmatch(shown):
        shown = plain(value)
    elif _DECIMAL_COMMA.fullmatch(shown) and float(shown.replace(",", ".")) == value:
        shown = shown.replace(",", ".")
    return checked(shown, value)
