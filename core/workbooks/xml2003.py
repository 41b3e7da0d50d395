"""Excel's "XML Spreadsheet 2003", which many systems export under the name .xls."""

import datetime
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from core.decoding import decode_text
from core.workbooks.grid import NO_RESULT, Allowance, Grid
from core.workbooks.masks import show

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_MASKS = dict.fromkeys(("General Number", "Scientific", "Currency", "Euro Currency"), "")
_NAMED_MASKS |= {"Fixed": "0.00", "Standard": "0.00", "Percent": "0.00%"}


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    book = fromstring((decode_text(data) or "").lstrip())
    masks = {
        style.get(f"{_SS}ID"): _NAMED_MASKS.get(mask := found.get(f"{_SS}Format", ""), mask)
        for style in book.iterfind("{*}Styles/*")
        for found in style.iterfind("{*}NumberFormat")
    }
    for sheet in book.iterfind("{*}Worksheet"):
        hidden = "Hidden" in sheet.findtext("{*}WorksheetOptions/{*}Visible", "")
        grid = Grid(sheet.get(f"{_SS}Name", ""), allowance, hidden)
        columns = list(_placed(sheet, "{*}Table/{*}Column", "Span"))
        grid.hidden_columns = [span for span, column in columns if column.get(f"{_SS}Hidden") == "1"]
        for rows, row in () if hidden else _placed(sheet, "{*}Table/{*}Row", "Span"):
            if row.get(f"{_SS}Hidden") == "1":
                grid.hidden_rows.append(rows)
            for span, cell in _placed(row, "{*}Cell", "MergeAcross"):
                owners = [cell, row, *(column for places, column in columns if span.start in places)]
                style = next(filter(None, (owner.get(f"{_SS}StyleID") for owner in owners)), "Default")
                grid.put(rows.start, span.start, _text(cell, masks.get(style, "")))
                grid.merge(rows.start, span.start, int(cell.get(f"{_SS}MergeDown", 0)) + 1, len(span))
        yield grid


def _placed(parent: Element, path: str, more: str) -> Iterator[tuple[range, Element]]:
    """List elements with the places that they take. One states its place only after a gap."""
    end = 0
    for element in parent.iterfind(path):
        start = int(element.get(f"{_SS}Index", end + 1)) - 1
        end = start + 1 + int(element.get(f"{_SS}{more}", 0))
        yield range(start, end), element


def _text(cell: Element, mask: str) -> str:
    if (data := cell.find("{*}Data")) is None:
        return NO_RESULT if cell.get(f"{_SS}Formula") else ""
    text, kind = "".join(data.itertext()), data.get(f"{_SS}Type")
    if text and kind == "Number":
        return show(int(text) if text.isdigit() else float(text), mask)
    return show(datetime.datetime.fromisoformat(text), "") if text and kind == "DateTime" else text
