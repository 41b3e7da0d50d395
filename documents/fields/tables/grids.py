"""Store a document's rows, and give them to the API, the search index and the queue."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from documents.fields.models import Origin, Type
from documents.fields.tables.models import Cell, Grid
from documents.fields.values import index_values
from documents.models import Document


def save_grid(grid: Grid, document: Document) -> None:
    """Store changed rows. Call inside a transaction that has locked the document."""
    grid.row_count = len(grid.rows)
    grid.version += 1
    grid.save()
    index_values(document)


def flagged_grids() -> QuerySet[Grid]:
    return Grid.objects.filter(flag__gt="", document__binned_at=None).defer("rows")


def seen_marks(document: Document) -> list[str]:
    return [grid.mark for grid in Grid.objects.filter(document=document).only("version")]


def public_tables(document: Document) -> dict[str, dict[str, Any]]:
    return {
        grid.name: {"rows": list(_public_rows(grid)), "flag": grid.flag or None}
        for grid in (() if document.just_stored else document.grids.all())
    }


def _public_rows(grid: Grid) -> Iterator[dict[str, str | None]]:
    names = grid.names
    for row in grid.rows:
        yield {name: Cell(*cell).value or None for name, cell in zip(names, row["cells"], strict=True)}


def searchable_cells(documents: Sequence[Document]) -> Iterator[tuple[UUID, str]]:
    """The cells' texts that the pages' own text lacks: normal forms, and what a person typed."""
    for grid in Grid.objects.filter(document__in=documents).iterator(10):
        edited = grid.origin == Origin.CORRECTED
        for column in grid.columns:
            if edited or column["type"] != Type.TEXT:
                cells = [cell for cell in grid.column(column["name"]) if cell.value]
                yield from ((grid.document_id, cell.value) for cell in cells)
                yield from ((grid.document_id, cell.printed) for cell in cells if edited)
