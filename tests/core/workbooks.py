"""The same sheets, saved in each format of workbook."""

import datetime
import io
import zipfile
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from unittest import mock

import openpyxl
import xlwt
from openpyxl.utils.cell import get_column_letter, range_boundaries

from core.workbooks.child import answer

TEXT, NUMBER = ' office:value-type="string"', ' office:value-type="float" office:value="{}"'


class Number(NamedTuple):
    value: float
    mask: str
    shown: str


@dataclass
class Page:
    rows: list
    merged: str = ""  # Such as "A1:A2 C1:D1".
    name: str = "Plan1"
    hidden: bool = False
    hidden_rows: list = field(default_factory=list)  # From 1, as are the columns.
    hidden_columns: list = field(default_factory=list)

    def cells(self):
        """Row, column, value, and how many more rows and columns it takes. Covered cells are left out."""
        areas = [range_boundaries(area) for area in self.merged.split()]
        for r, row in enumerate(self.rows, 1):
            for c, value in enumerate(row, 1):
                around = (area for area in areas if area[0] <= c <= area[2] and area[1] <= r <= area[3])
                left, top, right, bottom = next(around, (c, r, c, r))
                if (left, top) == (c, r):
                    yield r, c, value, bottom - r, right - c


def no_child():
    """Read workbooks in this process, which is much quicker."""
    return mock.patch("core.tables.sheets.ask_child", answer)


def repacked(data, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(change(name), change(old.read(name).decode()))
    return file.getvalue()


def xlsx(*pages, from_1904=False):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    if from_1904:
        book.epoch = datetime.datetime(1904, 1, 1)
    for page in pages:
        sheet = book.create_sheet(page.name)
        sheet.sheet_state = "veryHidden" if page.hidden else "visible"
        for r, c, value, _down, _across in page.cells():
            if isinstance(value, Number):
                sheet.cell(r, c, value.value).number_format = value.mask
            else:
                sheet.cell(r, c, value)
        for area in page.merged.split():
            sheet.merge_cells(area)
        for row in page.hidden_rows:
            sheet.row_dimensions[row].hidden = True
        for column in page.hidden_columns:
            sheet.column_dimensions[get_column_letter(column)].hidden = True
    book.save(file)
    return file.getvalue()


def strict(*pages):
    old, new = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    return repacked(
        xlsx(*pages),
        lambda xml: xml.replace(f"{old}spreadsheetml/2006/", f"{new}spreadsheetml/").replace(
            f"{old}officeDocument/2006/", f"{new}officeDocument/"
        ),
    )


def xls(*pages, from_1904=False):
    book, file = xlwt.Workbook(), io.BytesIO()
    book.dates_1904 = from_1904
    for page in pages:
        sheet = book.add_sheet(page.name)
        sheet.visibility = int(page.hidden)
        for r, c, value, down, across in page.cells():
            dated = "DD/MM/YYYY" if isinstance(value, datetime.date) else "General"
            value, mask = value[:2] if isinstance(value, Number) else (value, dated)
            style = xlwt.easyxf(num_format_str=mask)
            sheet.write_merge(r - 1, r - 1 + down, c - 1, c - 1 + across, value, style)
        for row in page.hidden_rows:
            sheet.row(row - 1).hidden = True
        for column in page.hidden_columns:
            sheet.col(column - 1).hidden = True
    book.save(file)
    return file.getvalue()


def opendocument(tables):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    off = '<style:table-properties table:display="false"/>'
    style = f'<style:style style:name="off" style:family="table">{off}</style:style>'
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{style}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr(zipfile.ZipInfo("mimetype"), "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr(zipfile.ZipInfo("META-INF/manifest.xml"), "<manifest/>")
        package.writestr(zipfile.ZipInfo("content.xml"), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def ods(*pages):
    collapse, xml = ' table:visibility="collapse"', ""
    for page in pages:
        style = "off" if page.hidden else "on"
        xml += f'<table:table table:name="{page.name}" table:style-name="{style}">'
        xml += "".join(f"<table:table-column{collapse * (c in page.hidden_columns)}/>" for c in range(1, 20))
        cells = {(r, c): rest for r, c, *rest in page.cells()}
        for r, row in enumerate(page.rows, 1):
            xml += f"<table:table-row{collapse * (r in page.hidden_rows)}>"
            for c in range(1, len(row) + 1):
                if (r, c) not in cells:
                    xml += f"<table:covered-table-cell{TEXT}><text:p>x</text:p></table:covered-table-cell>"
                    continue
                value, down, across = cells[r, c]
                number = NUMBER.format(value.value) if isinstance(value, Number) else TEXT
                xml += (
                    f'<table:table-cell{number} table:number-rows-spanned="{down + 1}" '
                    f'table:number-columns-spanned="{across + 1}">'
                    f"<text:p>{_shown(value)}</text:p></table:table-cell>"
                )
            xml += '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
        xml += '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
        xml += "</table:table>"
    return opendocument(xml)


def _shown(value):
    return escape(value.shown if isinstance(value, Number) else value or "")


FORMATS = [xlsx, strict, xls, ods]
