"""XLSX and XLSM, through openpyxl's parsers.

Its own loaders give either no merged cells or an object for every cell that a range covers, and they refuse a
whole file over a fill or a filter that they dislike.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring, iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import range_boundaries
from openpyxl.worksheet._reader import COL_TAG, FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import ARC_STYLE, REL_NS, SHEET_MAIN_NS

from core.workbooks.grid import NO_RESULT, Allowance, Grid
from core.workbooks.masks import show

_STRICT = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}
_MERGE_TAG = f"{{{SHEET_MAIN_NS}}}mergeCell"
_ESCAPE = re.compile("_x00([01][0-9A-F])_")
_TRUE = ("1", "true")


class _Package(zipfile.ZipFile):
    """Gives Strict Open XML the usual namespaces."""

    def open(self, *args: Any, **options: Any) -> IO[bytes]:
        with super().open(*args, **options) as part:
            data = part.read()
        for strict, usual in _STRICT.items():
            data = data.replace(strict, usual)
        return io.BytesIO(data)


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    reader = ExcelReader(io.BytesIO(data), keep_links=False)
    package = reader.archive = _Package(io.BytesIO(data))
    reader.read_manifest()
    reader.read_strings()
    reader.read_workbook()
    masks, from_1904 = _masks(package), reader.wb.epoch.year == 1904
    book = fromstring(package.read(reader.parser.workbook_part_name))
    uncalculated = any(found.get("fullCalcOnLoad") in _TRUE for found in book.iterfind("{*}calcPr"))
    for sheet, link in reader.parser.find_sheets():
        grid = Grid(sheet.name, allowance, hidden=sheet.state in ("hidden", "veryHidden"))
        parser = WorkSheetParser(None, reader.shared_strings, data_only=True)
        for _event, element in () if grid.hidden else iterparse(package.open(link.target)):
            if element.tag == ROW_TAG:
                number, cells = parser.parse_row(element)
                for cell, source in zip(cells, element, strict=True):
                    text = show(cell["value"], masks.get(cell["style_id"], ""), from_1904)
                    text = NO_RESULT if _lacks_result(source, uncalculated) else _unescaped(text)
                    grid.put(number - 1, cell["column"] - 1, text)
                if element.get("hidden") in _TRUE:
                    grid.hidden_rows.append(range(number - 1, number))
                element.clear()
            elif element.tag == COL_TAG and element.get("hidden") in _TRUE:
                grid.hidden_columns.append(range(int(element.get("min")) - 1, int(element.get("max"))))
            elif element.tag == _MERGE_TAG:
                left, top, right, bottom = range_boundaries(element.get("ref"))
                grid.merge(top - 1, left - 1, bottom - top + 1, right - left + 1)
        yield grid


def _masks(package: _Package) -> dict[int, str]:
    """Find each style's number format."""
    if ARC_STYLE not in package.namelist():
        return {}
    styles = fromstring(package.read(ARC_STYLE))
    own = {int(one.get("numFmtId")): one.get("formatCode") for one in styles.iterfind("{*}numFmts/*")}
    formats = BUILTIN_FORMATS | own
    used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {place: formats.get(int(style.get("numFmtId", 0)), "") for place, style in used}


def _lacks_result(cell: Element, uncalculated: bool) -> bool:
    """Programs that write a formula save no result for it, or a 0 and a request to calculate."""
    if cell.find(FORMULA_TAG) is None:
        return False
    result = cell.findtext(VALUE_TAG)
    return result is None or (not result and cell.get("t") != "str") or (result == "0" and uncalculated)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).replace("\x00", "")
