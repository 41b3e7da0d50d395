"""Excel 97–2003, through xlrd, which unlike calamine gives number formats, errors and hidden rows."""

import io
from collections.abc import Iterator

import xlrd

from core.workbooks.grid import Allowance, Grid, UnreadError
from core.workbooks.masks import show

_YEAR_9999 = 2_956_000  # In days.


def read(data: bytes, allowance: Allowance) -> Iterator[Grid]:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        # An XLSX with a password is wrapped in the same container as an XLS.
        locked = "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadError("locked" if locked else "damaged") from None
    for sheet in book.sheets():
        grid = Grid(sheet.name, allowance, hidden=bool(sheet.visibility))
        for row in range(0 if grid.hidden else sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                grid.put(row, column, _text(book, cell))
        for top, bottom, left, right in sheet.merged_cells:
            grid.merge(top, left, bottom - top, right - left)
        grid.hidden_rows = [range(n, n + 1) for n, row in sheet.rowinfo_map.items() if row.hidden]
        grid.hidden_columns = [range(n, n + 1) for n, column in sheet.colinfo_map.items() if column.hidden]
        yield grid


def _text(book: xlrd.Book, cell: xlrd.sheet.Cell) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_DATE if 0 <= cell.value < _YEAR_9999:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return show(moment.time() if cell.value < 1 else moment, None)
        case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
            return show(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)
        case xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#N/A")
    return show(cell.value, None)
