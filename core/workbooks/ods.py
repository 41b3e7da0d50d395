"""OpenDocument spreadsheets, zipped or flat. They store the text that each cell shows."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from core.workbooks.grid import NO_RESULT, Allowance, Grid, UnreadError
from core.workbooks.masks import checked, plain, show

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SCIENTIFIC = re.compile(r"-?[0-9.,]+E[+-]?[0-9]+|#+|", re.IGNORECASE)  # Or too narrow, or not stored.
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = package.namelist()
            if "META-INF/manifest.xml" in parts and b"encryption-data" in package.read(
                "META-INF/manifest.xml"
            ):
                raise UnreadError("locked")
            data = package.read("content.xml")
    document = fromstring(data)
    hidden = {
        style.get(f"{_STYLE}name")
        for style in document.iterfind(f".//{_STYLE}table-properties[@{_TABLE}display='false']/..")
    }
    if (spreadsheet := document.find(f"{_OFFICE}body/{_OFFICE}spreadsheet")) is None:
        raise UnreadError("damaged")
    for table in spreadsheet.iterfind(f"{_TABLE}table"):
        grid = Grid(table.get(f"{_TABLE}name", ""), allowance, table.get(f"{_TABLE}style-name") in hidden)
        if not grid.hidden:
            _fill(grid, table)
        yield grid


def _fill(grid: Grid, table: Element) -> None:
    grid.hidden_columns = [span for span, column in _lines(table, "column") if _is_hidden(column)]
    for rows, row in _lines(table, "row"):
        if _is_hidden(row):
            grid.hidden_rows.append(rows)
        column = 0
        for cell in row:
            across = _count(cell, "columns-repeated")
            if text := _text(cell):
                grid.put(rows.start, column, text, len(rows), across)
            spans = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            for number in rows if text and spans != (1, 1) else rows[:1]:
                grid.merge(number, column, *spans)
            column += across


def _lines(table: Element, kind: str) -> Iterator[tuple[range, Element]]:
    """List the rows or the columns, each with the places that it is repeated in."""
    start = 0
    for line in _ungrouped(table):
        if line.tag == f"{_TABLE}table-{kind}":
            yield range(start, start := start + _count(line, f"{kind}s-repeated")), line


def _ungrouped(parent: Element) -> Iterator[Element]:
    for child in parent:
        yield from _ungrouped(child) if child.tag.endswith(("-rows", "-columns", "-group")) else [child]


def _count(element: Element, name: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{name}", 1)))


def _is_hidden(line: Element) -> bool:
    return line.get(f"{_TABLE}visibility", "visible") != "visible"


def _text(cell: Element) -> str:
    paragraphs = [child for child in cell if child.tag in (f"{_TEXT}p", f"{_TEXT}h")]  # Not a comment's.
    shown = "\n".join(map(_words, paragraphs))
    if day := cell.get(f"{_OFFICE}date-value"):
        return show(datetime.datetime.fromisoformat(day), "")
    if (number := cell.get(f"{_OFFICE}value")) and not re.match(r"#\w|Err:", shown):
        value = int(number) if number.isdigit() else float(number)
        if _SCIENTIFIC.fullmatch(shown):
            shown = plain(value)
        elif _DECIMAL_COMMA.fullmatch(shown):
            with_point = shown.replace(",", ".")
            shown = with_point if float(with_point) == value else shown
        return checked(shown, value)
    if not paragraphs and cell.get(f"{_TABLE}formula") and not cell.get(f"{_OFFICE}value-type"):
        return NO_RESULT
    return shown or cell.get(f"{_OFFICE}string-value") or cell.get(f"{_OFFICE}boolean-value", "")


def _words(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), 100)
    start = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag) or element.text or ""
    return start + "".join(_words(child) + (child.tail or "") for child in element)
