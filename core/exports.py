"""Tables as spreadsheet downloads. No cell can become a formula, and no row or text is left out."""

import codecs
import csv
import datetime
import io
import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from typing import IO, NamedTuple

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.formats import get_format
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from core.xlsx import FIRST_DAY, ROWS_AT_ONCE, Cell, Formatted, Worksheet, cell_name, workbook_parts
from core.zipping import zipped

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FORMATS = tuple(CONTENT_TYPES)
SHEET_ROWS = 2**20 - 1  # Under the header.
WRITTEN_FIRST = 1000  # A table with more rows is sent as it is written.
LONGEST_CELL = 32_767  # In UTF-16 units, of which a character may take two.
PART = 16_000  # Characters of a text that is too long for one cell.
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
    """The marks, encoding and date pattern of an exported file. A workbook takes only the date pattern."""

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
    *,
    whole: bool = False,
) -> StreamingHttpResponse:
    """Give a table as a download called `name`.`format`. Numbers and dates keep their type.

    An unknown format is a 404. A workbook also gets the sheets in `more`. A long table is sent as it is
    written, unless it is wanted `whole`, so `rows` must hold no cursor open: a slow receiver would keep the
    database's snapshot.
    """
    if format not in FORMATS:
        raise Http404
    filename = re.sub(r"[\x00-\x1f/\\]", "-", f"{name}.{format}")
    content_type = CONTENT_TYPES[format].replace("utf-8", style.encoding.removesuffix("-sig"))
    sheets, is_short = [], True
    for sheet in chain([Sheet("Triagem", header, rows)], more if format == "xlsx" else ()):
        rest = iter(sheet.rows)
        first = list(islice(rest, WRITTEN_FIRST + 1))
        sheets.append(sheet._replace(rows=chain(first, rest)))
        is_short &= len(first) <= WRITTEN_FIRST
    if whole or is_short:  # A failure is then an error page.
        file = table_file(header, sheets[0].rows, format, sheets[1:], style)
        return FileResponse(file, as_attachment=True, filename=filename, content_type=content_type)
    pieces = _sent(_pieces(sheets, format, style), format, translation.get_language() or "en")
    disposition = {"Content-Disposition": content_disposition_header(True, filename) or ""}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=disposition)


def table_file(
    header: Sequence[str], rows: Rows, format: str, more: Iterable[Sheet] = (), style: Style = USUAL
) -> IO[bytes]:
    """Write a table to a temporary file, and return it open, for the caller to close."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.writelines(_pieces(chain([Sheet("Triagem", header, rows)], more), format, style))
    file.seek(0)
    return file


def _pieces(sheets: Iterable[Sheet], format: str, style: Style) -> Iterator[bytes]:
    if format == "csv":
        return _csv(next(iter(sheets)), style)
    return zipped(workbook_parts(_Workbook(style).worksheets(sheets)))


def _sent(pieces: Iterator[bytes], format: str, language: str) -> Iterator[bytes]:
    """Yield a download's pieces in the request's language. If that fails, end a CSV with a line that says so.

    Behind some proxies a broken download looks finished. A workbook needs no such line: it fails to open.
    """
    with translation.override(language):
        try:
            yield from pieces
        except Exception:
            if format == "csv":
                yield _("ERROR: this file is incomplete. Export it again.").encode()
            raise


def _plain(value: object) -> str | int | float | Decimal | datetime.date | None:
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


def _csv(sheet: Sheet, style: Style) -> Iterator[bytes]:
    """Yield a sheet as CSV. Where the decimal mark is a comma, semicolons separate, as Excel expects."""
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

    text, encoder = io.StringIO(newline=""), codecs.getincrementalencoder(style.encoding)("replace")
    separator = style.separator or (";" if mark == "," else ",")
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if style.quoted else csv.QUOTE_MINIMAL
    )
    rows = chain([sheet.header], sheet.rows)
    while some := list(islice(rows, ROWS_AT_ONCE)):
        writer.writerows([field(_plain(value)) for value in row] for row in some)
        yield encoder.encode(text.getvalue())
        text.seek(0)
        text.truncate()


def _sheet_title(name: str, taken: Sequence[str]) -> str:
    """Make a title that Excel accepts: unique, at most 31 UTF-16 units long, and without certain signs."""
    plain = " ".join(_NOT_IN_TITLE.sub(" ", _NOT_XML.sub(" ", name)).split()) or "Triagem"
    endings = chain([""], (f" ({number})" for number in count(2)))
    titles = (plain[: LONGEST_TITLE - len(ending)].rstrip() + ending for ending in endings)
    return next(title for title in titles if title.casefold() not in {"history", *map(str.casefold, taken)})


class _Workbook:
    """Keeps to a workbook's limits: further rows go on in another sheet, and long texts in the last."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.titles: list[str] = []
        self.long_title = ""

    def worksheets(self, sheets: Iterable[Sheet]) -> Iterator[Worksheet]:
        with tempfile.SpooledTemporaryFile(2**20, "w+") as self.long_texts:
            for sheet in sheets:
                yield from self._divided(sheet)
            if self.long_title:
                self.long_texts.seek(0)
                self.titles.remove(self.long_title)
                header = [_("Sheet"), _("Cell"), _("Part"), _("Text")]
                yield from self._divided(Sheet(self.long_title, header, map(json.loads, self.long_texts)))

    def _divided(self, sheet: Sheet) -> Iterator[Worksheet]:
        rest = iter(sheet.rows)
        yield self._worksheet(sheet, islice(rest, SHEET_ROWS))
        for row in rest:
            yield self._worksheet(sheet, chain([row], islice(rest, SHEET_ROWS - 1)))

    def _worksheet(self, sheet: Sheet, rows: Rows) -> Worksheet:
        title = self._title(sheet.name)
        cells = (
            [self._cell(value, title, column, number) for column, value in enumerate(row, 1)]
            for number, row in enumerate(chain([sheet.header], rows), 1)
        )
        return Worksheet(title, next(cells), cells)

    def _title(self, name: str) -> str:
        self.titles.append(_sheet_title(name, self.titles))
        return self.titles[-1]

    def _cell(self, given: object, title: str, column: int, row: int) -> Cell:
        value = _plain(given)
        if isinstance(value, str):
            is_long = len(value) > PART and len(value.encode("utf-16-le")) > 2 * LONGEST_CELL
            return self._continued(value, title, cell_name(column, row)) if is_long else value
        if isinstance(value, Decimal) and len(_digits(value).replace(".", "").strip("-0")) > EXACT_DIGITS:
            return _digits(value).replace(".", self.style.decimal or get_format("DECIMAL_SEPARATOR"))
        if isinstance(value, Money):
            return Formatted(value, "#,##0." + "0" * value.places)
        if isinstance(value, datetime.date):
            if value.toordinal() < FIRST_DAY.toordinal():
                return str(value)
            return Formatted(value, self.style.dates + " hh:mm:ss" * isinstance(value, datetime.datetime))
        return value

    def _continued(self, text: str, title: str, cell: str) -> str:
        self.long_title = self.long_title or self._title(_("Long texts"))
        for part, start in enumerate(range(0, len(text), PART), 1):
            print(json.dumps([title, cell, part, text[start : start + PART]]), file=self.long_texts)
        note = _("Too long for a cell. The whole text is in the sheet “%(name)s”.") % {
            "name": self.long_title
        }
        return f"[{note}] {text[:PART]}…"
