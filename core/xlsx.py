"""The parts of an XLSX file, written a few rows at a time. openpyxl gives a workbook only whole."""

import datetime
import io
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from string import ascii_uppercase
from typing import NamedTuple

from core.zipping import Member

ROWS_AT_ONCE = 250
FIRST_DAY = datetime.date(1900, 3, 1)  # Spreadsheets disagree on earlier ones.

_DAY_ZERO = datetime.datetime(1899, 12, 30)
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})
_CODED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as "A".
_FIRST_OWN_FORMAT = 164


class Formatted(NamedTuple):
    value: Decimal | datetime.date
    pattern: str


Cell = Formatted | str | int | float | Decimal | None
"""A text is one that XML can hold, and is never taken for a formula."""


class Worksheet(NamedTuple):
    title: str
    header: Sequence[Cell]
    rows: Iterable[Sequence[Cell]]


def workbook_parts(sheets: Iterable[Worksheet]) -> Iterator[Member]:
    """Yield the files inside an XLSX.

    Read each before asking for the next: the last ones list the titles and formats that were met.
    """
    titles: list[str] = []
    styles: dict[str, int] = {}
    for sheet in sheets:
        titles.append(sheet.title)
        yield Member(f"xl/worksheets/sheet{len(titles)}.xml", _sheet(sheet, styles))
    for name, text in {"xl/styles.xml": _styles(list(styles)), **_contents(titles)}.items():
        yield Member(name, io.BytesIO((_DECLARATION + text).encode()))


def cell_name(column: int, row: int) -> str:
    """Name a cell as a spreadsheet does, such as B7. Column and row count from 1."""
    letters = ""
    while column:
        column, rest = divmod(column - 1, 26)
        letters = ascii_uppercase[rest] + letters
    return f"{letters}{row}"


def _sheet(sheet: Worksheet, styles: dict[str, int]) -> Generator[bytes]:
    yield (
        f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f'<cols><col min="1" max="{len(sheet.header) or 1}" width="22" customWidth="1"/></cols>'
        f"<sheetData>{_row(1, sheet.header, styles, bold=True)}"
    ).encode()
    rows = enumerate(sheet.rows, 2)
    while some := list(islice(rows, ROWS_AT_ONCE)):
        yield "".join(_row(number, row, styles) for number, row in some).encode()
    yield b"</sheetData></worksheet>"


def _row(number: int, row: Sequence[Cell], styles: dict[str, int], *, bold: bool = False) -> str:
    cells = []
    for column, cell in enumerate(row, 1):
        if cell is None or cell == "":
            continue
        value, pattern = cell if isinstance(cell, Formatted) else (cell, "")
        style = styles.setdefault(pattern, len(styles) + 2) if pattern else int(bold)
        cells.append(f'<c r="{cell_name(column, number)}" s="{style}"{_content(value)}</c>')
    return f'<row r="{number}">{"".join(cells)}</row>'


def _content(value: str | int | float | Decimal | datetime.date) -> str:
    if isinstance(value, str):
        text = _CODED.sub("_x005F_", value).translate(_ESCAPES)
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, datetime.datetime):
        value = (value - _DAY_ZERO) / datetime.timedelta(days=1)
    elif isinstance(value, datetime.date):
        value = (value - _DAY_ZERO.date()).days
    return f"><v>{value}</v>"


def _styles(patterns: Sequence[str]) -> str:
    """Write styles.xml. Style 0 is plain, 1 is bold, and the others have these patterns."""
    formats = list(enumerate(patterns, _FIRST_OWN_FORMAT))
    codes = "".join(
        f'<numFmt numFmtId="{n}" formatCode="{code.translate(_ESCAPES)}"/>' for n, code in formats
    )
    style = (
        '<xf numFmtId="{}" fontId="{}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>'
    )
    styles = [style.format(0, 0), style.format(0, 1), *(style.format(n, 0) for n, _code in formats)]
    font = '<sz val="11"/><name val="Calibri"/>'
    return (
        f'<styleSheet xmlns="{_MAIN}">'
        + (f'<numFmts count="{len(formats)}">{codes}</numFmts>' if formats else "")
        + f'<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        f'<cellXfs count="{len(styles)}">{"".join(styles)}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _contents(titles: Sequence[str]) -> dict[str, str]:
    parts = [("worksheet", f"worksheets/sheet{n}.xml") for n in range(1, len(titles) + 1)]
    parts.append(("styles", "styles.xml"))
    sheets = "".join(
        f'<sheet name="{title.translate(_ESCAPES)}" sheetId="{n}" r:id="rId{n}"/>'
        for n, title in enumerate(titles, 1)
    )
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, path in [("sheet.main", "workbook.xml"), *parts]
    )
    return {
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
    }


def _relations(parts: Sequence[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
        for n, (kind, path) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{links}</Relationships>'
