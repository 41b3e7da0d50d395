"""An unlabelled table's rows become documents for retention only."""

import html
import re
from typing import Any

from django.core.files.base import ContentFile

from core.errors import RefusedError
from core.models import User
from core.tables import Table
from documents.intake import Details, receive_document
from documents.processes import process_in_cell
from documents.reading.markup import looks_like_html
from documents.retention.history.rows import CAUSES, Columns, Progress, Tally, usable_rows


def import_backlog(
    table: Table, columns: Columns, filename: str, progress: Progress, *, by: User | None
) -> dict[str, Any]:
    tally = Tally(len(table.rows))
    first_process: dict[int, str] = {}  # The same dispatch in two processes is two records.
    for row, _text, date in usable_rows(table, columns, tally, progress):
        external_id, unit = row[columns.get("id", "")], row[columns.get("unit", "")]
        name = re.sub(r"[^\w.-]+", "-", external_id or f"{filename.partition('.')[0]}-{row.number}")[:200]
        try:
            process = process_in_cell(row[columns.get("process", "")])
            details = Details(f"{filename}:{row.number}", external_id, unit, date, process)
            identity = external_id or f"{date or ''} {unit}"
            page = _as_page(row[columns["text"]], identity)
            if process and first_process.setdefault(hash(page), process) != process:
                page = _as_page(row[columns["text"]], f"{identity} {process}")
            _document, duplicate = receive_document(ContentFile(page, f"{name}.html"), details, by=by)
        except RefusedError as refusal:
            if refusal.code not in CAUSES:
                raise
            tally.skip(row, refusal.code)
        else:
            tally.added += not duplicate
            tally.already_there += duplicate
    return tally.report()


def _as_page(cell: str, identity: str) -> bytes:
    """Wrap a row's text in an HTML file.

    Equal bytes are one document, so the file carries an `identity` that tells rows of equal text apart.
    """
    cell = re.sub(r"\r+\n?", "\n", cell)
    body = cell if looks_like_html(cell) else f"<pre>{html.escape(cell)}</pre>"
    head = f'<!doctype html>\n<meta charset="utf-8">\n<meta name="row" content="{html.escape(identity)}">'
    return f"{head}\n{body}\n".encode()
