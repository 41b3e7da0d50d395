"""Reads XLSX, Strict XLSX and XLSM, through calamine.

calamine gives no number formats and no hidden rows or columns, and reads an error or a formula with no result
as an empty cell. These are taken from the XML's attributes, since openpyxl opens neither Strict XLSX nor a
workbook with an empty style.
"""

import io
import posixpath
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring, iterparse
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import coordinate_to_tuple
from python_calamine import load_workbook

from core.workbooks.cells import Masks, fill, has_cells, is_hidden
from core.workbooks.grid import NO_RESULT, Allowance, Grid
from core.workbooks.masks import GENERAL

_TRUE = ("1", "true")


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    book, package = load_workbook(io.BytesIO(data)), ZipFile(io.BytesIO(data))
    parts = {"/" + name.replace("\\", "/").lower(): name for name in package.namelist()}

    def links(source: str) -> dict[str, str]:
        """Find the parts that one part refers to, by id and by type."""
        folder, name = posixpath.split(source)
        found = fromstring(package.read(parts[posixpath.join(folder, "_rels", f"{name}.rels")]))
        return {
            key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lower()
            for link in found
            for key in (link.get("Id"), posixpath.basename(link.get("Type", "")))
        }

    paths = links(main := links("/")["officeDocument"])
    index = fromstring(package.read(parts[main]))
    styles = parts.get(paths.get("styles", "/xl/styles.xml"))
    formats = _formats(fromstring(package.read(styles))) if styles else {}
    uncalculated = any(found.get("fullCalcOnLoad") in _TRUE for found in index.iterfind("{*}calcPr"))
    for sheet, entry in zip(book.sheets_metadata, index.iterfind("{*}sheets/*"), strict=True):
        grid = Grid(sheet.name, allowance, is_hidden(sheet))
        if has_cells(sheet) and not grid.hidden:
            path = next(paths[link] for name, link in entry.items() if name.endswith("}id"))
            masks = _mark(grid, package.open(parts[path]), formats, uncalculated)
            fill(grid, book.get_sheet_by_name(sheet.name), masks)
        yield grid


def _formats(styles: Element) -> dict[str, str | None]:
    """Find the number format of each style that has one. None where only Excel knows it."""
    formats = {str(number): mask for number, mask in BUILTIN_FORMATS.items()}
    formats |= {one.get("numFmtId", ""): one.get("formatCode") for one in styles.iterfind("{*}numFmts/*")}
    masks = (formats.get(style.get("numFmtId", "0")) for style in styles.iterfind("{*}cellXfs/*"))
    return {str(place): mask for place, mask in enumerate(masks) if mask != GENERAL}


def _mark(grid: Grid, part: IO[bytes], formats: dict[str, str | None], uncalculated: bool) -> Masks:
    """Note the faulty cells and the hidden rows and columns, and give the numbers' formats."""
    masks, row = {}, 0
    for _event, element in iterparse(part):
        hidden = element.get("hidden") in _TRUE
        if element.tag.endswith("}col") and hidden:
            grid.hidden_columns.append(range(int(element.get("min")) - 1, int(element.get("max"))))
        elif element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 1)), 0
            grid.hidden_rows += [range(row - 1, row)] * hidden
            for cell in element:
                row, column = coordinate_to_tuple(place) if (place := cell.get("r")) else (row, column + 1)
                if len(cell):
                    grid.reach(row, column)
                    grid.put(row - 1, column - 1, _fault(cell, uncalculated))
                    if cell.get("t", "n") == "n" and (style := cell.get("s", "0")) in formats:
                        masks[row - 1, column - 1] = formats[style]
            element.clear()
    return masks


def _fault(cell: Element, uncalculated: bool) -> str:
    """Give a cell's error, or NO_RESULT for a formula that was never calculated. Empty for a sound cell.

    Programs that write a formula save no result for it, or a 0 and a request to calculate.
    """
    held = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
    kind, result = cell.get("t"), held.get("v")
    if kind == "e":
        return result or NO_RESULT
    lacking = result is None or (not result and kind != "str") or (result == "0" and uncalculated)
    return NO_RESULT if "f" in held and "is" not in held and lacking else ""
