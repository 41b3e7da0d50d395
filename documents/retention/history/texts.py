"""Reading the texts in a table's cells, which may be HTML."""

from collections.abc import Callable
from pathlib import Path

from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.redacted import RedactedText
from core.tables import MAX_BYTES, read_table
from documents.privacy import redact_text
from documents.reading.limits import MAX_TEXT_CHARACTERS
from documents.reading.markup import html_lines, looks_like_html
from documents.reading.plain import clean_lines

METHOD_B_TEXT = "html"
METHOD_B_LABEL = "ds_fase_corrente"


def cell_text(cell: str, most: int = MAX_TEXT_CHARACTERS) -> str:
    """The plain text of a cell that holds HTML or text, up to `most` characters."""
    return "\n".join(clean_lines(html_lines(cell) if looks_like_html(cell) else cell.splitlines(), most))


def read_file(path: str | Path) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        message = _("“%(file)s” cannot be opened: %(cause)s.") % {"file": path, "cause": error.strerror}
        raise RefusedError("file_missing", message) from error


def read_texts(
    path: str | Path,
    text_column: str | None,
    sheet: str = "",
    say: Callable[[str], None] = lambda _remark: None,
) -> list[RedactedText]:
    """Read and redact one text a row, in order.

    Rows with no cell at all are skipped; those with an empty text are not.
    """
    column = text_column or METHOD_B_TEXT
    table = read_table(read_file(path), Path(path).name, [column], sheet)
    for remark in table.remarks:
        say(remark)
    if shifted := next((row for row in table.rows if row.overflows), None):
        message = _("Row %(row)d has more cells than the header. Put its text in quotation marks.")
        raise RefusedError("extra_cells", message % {"row": shifted.number})
    return [redact_text(cell_text(row[column])) for row in table.rows]
