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
EXACT_DIGITS = 15  # A spreadsheet rounds a number that has more.

_NOT_IN_TITLE = re.compile(r"[\\/?*:\[\]'\U00010000-\U0010ffff]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")

Rows = Iterable[Sequence[object]]


class Sheet(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Rows


class Money(Decimal):
    """An amount. It is written with two decimals, or with more where rounding would change it."""

    @property
    def places(self) -> int:
        return max(2, len(f"{self:f}".partition(".")[2].rstrip("0")))


class Style(NamedTuple):
    """How a file is written. A workbook takes only the dates' pattern."""

    separator: str = ""  # Both marks follow the interface's language, unless they are given.
    decimal: str = ""
    encoding: str = "utf-8-sig"  # Excel needs the byte-order mark.
    dates: str = "yyyy-mm-dd"
    quoted: bool = True  # Otherwise only the cells that need it are.


USUAL = Style()


def table_response(
    name: str,
    header: Sequence[str],
    rows: Rows,
    format: str,
    more: Iterable[Sheet] = (),
    style: Style = USUAL,
) -> HttpResponseBase:
    """A download called `name`.`format`. Numbers and dates keep their type; an unknown format is a 404.

    A workbook also gets the sheets in `more`.
    """
    if format not in FORMATS:
        raise Http404
    # Written in full before the response starts, so that a failure is an error and not a short file.
    file = table_file(header, rows, format, more, style)
    filename = re.sub(r"[\x00-\x1f/\\]", "-", f"{name}.{format}")
    content_type = CONTENT_TYPES[format].replace("utf-8", style.encoding.removesuffix("-sig"))
    return FileResponse(file, as_attachment=True, filename=filename, content_type=content_type)


def table_file(
    header: Sequence[str], rows: Rows, format: str, more: Iterable[Sheet] = (), style: Style = USUAL
) -> IO[bytes]:
    """An open temporary file, for the caller to close."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    if format == "csv":
        _write_csv(file, header, rows, style)
    else:
        _write_xlsx(file, chain([Sheet("Triagem", header, rows)], more), style)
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


def _digits(number: Decimal) -> str:
    return f"{number:.{number.places}f}" if isinstance(number, Money) else f"{number:f}"


def _write_csv(file: IO[bytes], header: Sequence[str], rows: Rows, style: Style) -> None:
    """Excel splits on semicolons where the comma is the decimal mark."""
    mark = style.decimal or get_format("DECIMAL_SEPARATOR")

    def field(value: object) -> object:
        if isinstance(value, str):
            return f"'{value}" if _FORMULA.match(value) else value
        if isinstance(value, datetime.date):
            year, month, day = value.isoformat()[:10].split("-")
            text = style.dates.replace("yyyy", year).replace("mm", month).replace("dd", day)
            return f"{text} {value:%H:%M:%S}" if isinstance(value, datetime.datetime) else text
        if isinstance(value, Decimal):
            return _digits(value).replace(".", mark)
        return str(value).replace(".", mark) if isinstance(value, float) else value

    text = io.TextIOWrapper(file, encoding=style.encoding, errors="replace", newline="")
    separator = style.separator or (";" if mark == "," else ",")
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if style.quoted else csv.QUOTE_MINIMAL
    )
    writer.writerows([field(_plain(value)) for value in row] for row in chain([header], rows))
    text.detach()


def _write_xlsx(file: IO[bytes], sheets: Iterable[Sheet], style: Style) -> None:
    """Rows beyond what a sheet holds go on in another."""
    book = Workbook(write_only=True)
    for name, header, rows in sheets:
        rest = iter(rows)
        _add_sheet(book, name, header, islice(rest, SHEET_ROWS), style)
        for row in rest:
            _add_sheet(book, name, header, chain([row], islice(rest, SHEET_ROWS - 1)), style)
    book.save(file)


def _sheet_title(name: str, taken: Sequence[str]) -> str:
    """Excel wants at most 31 UTF-16 units, none of a few signs, and a title that no other sheet has."""
    plain = " ".join(_NOT_IN_TITLE.sub(" ", _NOT_XML.sub(" ", name)).split()) or "Triagem"
    endings = chain([""], (f" ({number})" for number in count(2)))
    titles = (plain[: LONGEST_TITLE - len(ending)].rstrip() + ending for ending in endings)
    return next(title for title in titles if title.casefold() not in {"history", *map(str.casefold, taken)})


def _add_sheet(book: Workbook, name: str, header: Sequence[str], rows: Rows, style: Style) -> None:
    sheet = book.create_sheet(_sheet_title(name, book.sheetnames))
    sheet.freeze_panes = "A2"

    def text(value: object) -> Any:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # Otherwise openpyxl reads "=…" as a formula and "#N/A" as an error.
        return cell

    def formatted(value: object, pattern: str) -> Any:
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = pattern
        return cell

    def shown(value: object) -> Any:
        if isinstance(value, Decimal) and len(_digits(value).replace(".", "").strip("-0")) > EXACT_DIGITS:
            return text(_digits(value).replace(".", style.decimal or get_format("DECIMAL_SEPARATOR")))
        if isinstance(value, Money):
            return formatted(value, "#,##0." + "0" * value.places)
        if isinstance(value, datetime.date) and style.dates != USUAL.dates:
            return formatted(value, style.dates + " hh:mm:ss" * isinstance(value, datetime.datetime))
        return text(value) if isinstance(value, str) and value[:1] in ("=", "#") else value

    titles = [text(_plain(title)) for title in header]
    for column, title in enumerate(titles, 1):
        title.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = 22
    sheet.append(titles)
    for row in rows:
        sheet.append([shown(_plain(value)) for value in row])
