"""Tables as spreadsheet downloads. Text always stays text: no cell can become a formula."""

import csv
import datetime
import io
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from typing import IO, Any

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

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")

Rows = Iterable[Sequence[object]]


def table_response(name: str, header: Sequence[str], rows: Rows, format: str) -> HttpResponseBase:
    """A download called `name`.`format`. Numbers and dates keep their type; an unknown format is a 404."""
    if format not in FORMATS:
        raise Http404
    # Written in full before the response starts, so that a failure is an error and not a short file.
    file = table_file(header, rows, format)
    filename = re.sub(r"[\x00-\x1f/\\]", "-", f"{name}.{format}")
    return FileResponse(file, as_attachment=True, filename=filename, content_type=CONTENT_TYPES[format])


def table_file(header: Sequence[str], rows: Rows, format: str) -> IO[bytes]:
    """An open temporary file, for the caller to close."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    (_write_csv if format == "csv" else _write_xlsx)(file, header, rows)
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


def _write_xlsx(file: IO[bytes], header: Sequence[str], rows: Rows) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Triagem")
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
    book.save(file)
