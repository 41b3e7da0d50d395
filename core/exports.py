"""Tables as spreadsheet downloads. Text always stays text: no cell can become a formula."""

import csv
import datetime
import io
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from typing import IO, Any, NamedTuple

from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.formats import get_format
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FORMATS = tuple(CONTENT_TYPES)
SHEET_ROWS = 2**20 - 1  # Under the header.
LONGEST_TITLE = 31

_NOT_IN_TITLE = re.compile(r"[\\/?*:\[\]'\U00010000-\U0010ffff]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")

Rows = Iterable[Sequence[object]]


class Sheet(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Rows


def table_response(
    name: str, header: Sequence[str], rows: Rows, format: str, more: Iterable[Sheet] = ()
) -> HttpResponseBase:
    """A download called `name`.`format`. Numbers and dates keep their type; an unknown format is a 404.

    A workbook also gets the sheets in `more`.
    """
    if format not in FORMATS:
        raise Http404
    # Written in full before the response starts, so that a failure is an error and not a short file.
    file = table_file(header, rows, format, more)
    filename = re.sub(r"[\x00-\x1f/\\]", "-", f"{name}.{format}")
    return FileResponse(file, as_attachment=True, filename=filename, content_type=CONTENT_TYPES[format])


def table_file(header: Sequence[str], rows: Rows, format: str, more: Iterable[Sheet] = ()) -> IO[bytes]:
    """An open temporary file, for the caller to close."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    if format == "csv":
        _write_csv(file, header, rows)
    else:
        _write_xlsx(file, chain([Sheet("Triagem", header, rows)], more))
    file.seek(0)
    return file


def _plain(value: object) -> object:
    if isinstance(value, datetime.datetime):
        local = timezone.localtime(value) if timezone.is_aware(value) else value
        return local.replace(tzinfo=None, microsecond=0)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, int | float | Decimal | datetime.date):
        return value
    return _NOT_XML.sub(" ", str(value))


def _write_csv(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    """Excel needs the byte-order mark, and splits on semicolons where the comma is the decimal mark."""
    mark = get_format("DECIMAL_SEPARATOR")

    def field(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if _FORMULA.match(value) else value
        return str(value).replace(".", mark) if isinstance(value, float | Decimal) else value

    text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=";" if mark == "," else ",", quoting=csv.QUOTE_ALL)
    writer.writerows([field(_plain(value)) for value in row] for row in chain([header], rows))
    text.detach()


def _write_xlsx(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Rows beyond what a sheet holds go on in another."""
    book = Workbook(write_only=True)
    for name, header, rows in sheets:
        rest = iter(rows)
        _add_sheet(book, name, header, islice(rest, SHEET_ROWS))
        for row in rest:
            _add_sheet(book, name, header, chain([row], islice(rest, SHEET_ROWS - 1)))
    book.save(file)


def _sheet_title(name: str, taken: Sequence[str]) -> str:
    """Excel wants at most 31 UTF-16 units, none of a few signs, and a title that no other sheet has."""
    plain = " ".join(_NOT_IN_TITLE.sub(" ", _NOT_XML.sub(" ", name)).split()) or "Triagem"
    endings = chain([""], (f" ({number})" for number in count(2)))
    titles = (plain[: LONGEST_TITLE - len(ending)].rstrip() + ending for ending in endings)
    return next(title for title in titles if title.casefold() not in {"history", *map(str.casefold, taken)})


def _add_sheet(book: Workbook, name: str, header: Sequence[str], rows: Rows) -> None:
    sheet = book.create_sheet(_sheet_title(name, book.sheetnames))
    sheet.freeze_panes = "A2"

    def text(value: object) -> Any:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # Otherwise openpyxl reads "=…" as a formula and "#N/A" as an error.
        return cell

    titles = [text(_plain(title)) for title in header]
    for column, title in enumerate(titles, 1):
        title.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = 22
    sheet.append(titles)
    for row in rows:
        sheet.append([text(v) if isinstance(v, str) and v[:1] in ("=", "#") else v for v in map(_plain, row)])
