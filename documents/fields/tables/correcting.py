"""A person's changes to one document's rows. They teach nothing, and no rule overwrites them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.fields.models import Origin
from documents.fields.searching import Selection
from documents.fields.tables.cells import parse_cell, typing_convention
from documents.fields.tables.grids import save_grid
from documents.fields.tables.jobs import follow_document
from documents.fields.tables.models import MOST_ROWS, UNRECOGNISED, Cell, Grid, Row
from documents.fields.tables.teaching import LEARN
from documents.fields.values import index_values
from documents.locking import lock_document
from documents.models import Document

EDITED = Action("table_edited", gettext_lazy("Edited a table's rows"))
CONFIRMED = Action("table_confirmed", gettext_lazy("Confirmed a table's rows"))
RESET = Action("table_reset", gettext_lazy("Discarded the edits of a table's rows"))

# Approving the document settles the other flags. These need an answer about the table itself.
UNREAD = ("missing", "unreadable", *UNRECOGNISED)
UNANSWERED = (*UNREAD, "too_long")


@contextmanager
def editing(document: Document, pk: int, version: int) -> Iterator[Grid]:
    """Lock a document's rows, or refuse if they are not the version that the person saw.

    The functions that change a grid are called inside it.
    """
    with transaction.atomic():
        lock_document(document)
        if (grid := Grid.objects.filter(document=document, pk=pk, version=version).first()) is None:
            raise ConflictError(
                "stale_version", _("These rows changed after you opened them. Look at them again.")
            )
        grid.document = document
        yield grid


def set_cell(grid: Grid, row: int, column: int, typed: str, *, by: User) -> None:
    _require(row, len(grid.rows))
    _require(column, len(grid.columns))
    grid.rows[row]["cells"][column] = list(parse_cell(grid.columns[column], typed, typing_convention(grid)))
    _edited(grid, by, change="cell", row=row + 1, column=column + 1)


def insert_row(
    grid: Grid, row: int, typed: Sequence[str], mark: Selection | None = None, *, by: User
) -> None:
    _require(row, len(grid.rows) + 1)
    if len(typed) != len(grid.columns):
        raise RefusedError("invalid_rows", _("A row has a cell for every column."))
    if len(grid.rows) >= MOST_ROWS:
        raise RefusedError("too_many_rows", _("A table has at most %(count)d rows.") % {"count": MOST_ROWS})
    convention = typing_convention(grid)
    cells = [list(parse_cell(*pair, convention)) for pair in zip(grid.columns, typed, strict=True)]
    new: Row = {"cells": cells, "page": mark.page if mark else None, "box": [*mark.shares] if mark else None}
    grid.rows.insert(row, new)
    _edited(grid, by, change="insert", row=row + 1)


def remove_row(grid: Grid, row: int, *, by: User) -> None:
    _require(row, len(grid.rows))
    del grid.rows[row]
    _edited(grid, by, change="remove", row=row + 1)


def confirm_rows(grid: Grid, *, by: User) -> None:
    """Say that the rows are right as they are shown or, with none, that the document has no such table."""
    if doubtful := grid.doubtful_rows:
        message = _("Row %(row)d of “%(name)s” has a cell that could not be read. Type it, or empty it.")
        raise RefusedError("doubtful_cells", message % {"row": doubtful[0] + 1, "name": grid.name})
    if grid.flag == "proposed":
        LEARN.enqueue(grid.pk)
    flagged, grid.flag, grid.origin = grid.flag, "", grid.origin if grid.by_person else Origin.CONFIRMED
    if flagged:
        save_grid(grid, grid.document)
    else:
        grid.save(update_fields=["origin"])
    CONFIRMED.record(by, grid.document_id, table=grid.table_id)


def empty_doubtful_cells(grid: Grid, *, by: User) -> None:
    for row in grid.rows:
        row["cells"] = [list(Cell()) if Cell(*cell).flag else cell for cell in row["cells"]]
    _edited(grid, by, change="empty")


def discard_edits(grid: Grid, *, by: User) -> None:
    """Delete a person's rows, so that the rules read the pages again."""
    RESET.record(by, grid.document_id, table=grid.table_id)
    grid.delete()
    index_values(grid.document)
    follow_document(grid.document)


def approve_tables(document: Document, by: User) -> None:
    """Confirm every table of a document that a person approves."""
    for grid in Grid.objects.filter(document=document):
        if grid.flag in UNANSWERED:
            message = _("The table “%(name)s” needs an answer first: %(problem)s.")
            raise RefusedError("table_unanswered", message % {"name": grid.name, "problem": grid.problem})
        if grid.flag or not grid.by_person:
            grid.document = document
            confirm_rows(grid, by=by)


def _require(index: int, count: int) -> None:
    if not 0 <= index < count:
        raise RefusedError("no_cell", _("The table has no such row or column."))


def _edited(grid: Grid, by: User, **details: object) -> None:
    """Store a person's edit, and bring the grid's flag up to date."""
    if grid.flag == "invalid" and not grid.doubtful_rows:
        grid.flag = ""
    elif grid.flag in UNREAD and grid.rows:
        grid.flag = "typed"  # More rows may be on their way.
    grid.origin = Origin.CORRECTED
    save_grid(grid, grid.document)
    EDITED.record(by, grid.document_id, table=grid.table_id, **details)
