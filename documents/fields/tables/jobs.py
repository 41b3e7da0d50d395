"""The jobs that extract tables' rows, and the listeners that queue them."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.fields.jobs import PRIORITY, classified_documents
from documents.fields.models import Origin
from documents.fields.tables.grids import save_grid
from documents.fields.tables.models import UNRECOGNISED, Cell, Grid, Row, Table
from documents.fields.tables.reading import Reading, pages_to_read, read_rows, teachers_of, words_of
from documents.fields.values import index_values
from documents.hooks import after_checking
from documents.models import CLASSIFIED, Document
from documents.reading import UnreadableError
from documents.reasons import AWAITING_OCR
from documents.storage.positions import why_unread

BATCH = 200


def follow_documents(documents: Sequence[Document]) -> None:
    """Bring documents' rows in line with their templates. Templates without tables cost two queries."""
    classes = {document.template_class_id for document in documents if document.template_class_id}
    taught = set(Table.objects.filter(template_class__in=classes).values_list("template_class", flat=True))
    filled = set(Grid.objects.filter(document__in=documents).values_list("document", flat=True))
    for document in documents:
        if document.template_class_id in taught or document.pk in filled:
            follow_document(document)


def follow_document(document: Document) -> None:
    """Drop what was extracted under another template, and ask for what this one gives."""
    tables = tables_of(document)
    if strays := list(Grid.objects.filter(document=document).exclude(table__in=tables).defer("rows")):
        named = {table.name: table for table in tables}
        for grid in strays:
            if grid.by_person:
                Grid.objects.filter(pk=grid.pk).update(table=named.get(grid.name))
            else:
                grid.delete()
        index_values(document)
    if not document.binned_at and outdated(document, tables):
        EXTRACT.enqueue(document.pk)


def follow_recognition(document: Document) -> None:
    """Extract again the rows that lacked OCR, once another of the document's pages is recognised."""
    Grid.objects.filter(document=document, origin=Origin.RULE, flag__in=UNRECOGNISED).update(revision=0)
    if outdated(document, tables_of(document)):
        EXTRACT.enqueue(document.pk)


def tables_of(document: Document) -> list[Table]:
    if document.status not in CLASSIFIED:
        return []
    return list(Table.objects.filter(template_class=document.template_class_id))


def extract_again(table: Table) -> None:
    """Save the table and queue its documents. Call in the transaction that changes it or its rules."""
    table.revision += 1
    table.save()
    EXTRACT_CLASS.enqueue(f"{table.template_class_id}:")


def outdated(document: Document, tables: Sequence[Table]) -> list[Table]:
    """The tables to read: for a person's rows, only one that has gained a column."""
    grids = (
        {grid.name: grid for grid in Grid.objects.filter(document=document).defer("rows")} if tables else {}
    )
    return [table for table in tables if table.name not in grids or not is_current(table, grids[table.name])]


def is_current(table: Table, grid: Grid) -> bool:
    if grid.by_person:
        return {column["name"] for column in table.columns} <= set(grid.names)
    return (grid.table_id, grid.revision) == (table.pk, table.revision)


def store_readings(document: Document, readings: Sequence[tuple[Table, Reading]]) -> None:
    """Store what the rules have read in a locked document, leaving a person's cells alone.

    An edit, a new template or a new rule may have come while the pages were read.
    """
    wanted = {(table.pk, table.revision) for table in outdated(document, tables_of(document))}
    for table, reading in readings:
        if (table.pk, table.revision) in wanted:
            _store(document, table, reading)


def _store(document: Document, table: Table, reading: Reading) -> None:
    grid = Grid.objects.filter(document=document, name=table.name).first()
    grid = grid or Grid(document=document, name=table.name)
    if grid.by_person:
        _add_columns(grid, table, reading.rows)
    elif (grid.table_id, grid.columns, grid.rows, grid.flag) == (table.pk, table.columns, *reading):
        Grid.objects.filter(pk=grid.pk).update(revision=table.revision, convention=table.convention)
        after_checking([document.pk])
        return  # Whoever has these rows on the screen may still edit them.
    else:
        grid.columns, grid.convention, (grid.rows, grid.flag) = table.columns, table.convention, reading
    grid.table, grid.revision, grid.convention = table, table.revision, grid.convention or table.convention
    save_grid(grid, document)


def _add_columns(grid: Grid, table: Table, read: Sequence[Row]) -> None:
    """Give a person's rows the columns that they lack, from the rows read at the same places."""
    new = [at for at, column in enumerate(table.columns) if column["name"] not in grid.names]
    by_page: dict[int | None, list[Row]] = {}
    for row in read:
        by_page.setdefault(row["page"], []).append(row)
    for row in grid.rows:
        twins = [other for other in by_page.get(row["page"], []) if _same_place(row, other)]
        row["cells"] += [twins[0]["cells"][at] if len(twins) == 1 else [*Cell(flag="missing")] for at in new]
    grid.columns = [*grid.columns, *(table.columns[at] for at in new)]
    grid.flag = grid.flag or ("invalid" if grid.doubtful_rows else "")


def _same_place(one: Row, other: Row) -> bool:
    if not (a := one["box"]) or not (b := other["box"]):
        return False
    return a[0] < b[2] and b[0] < a[2] and b[1] < (a[1] + a[3]) / 2 < b[3]


def _read(document: Document) -> list[tuple[Table, Reading]]:
    teachers = {table: teachers_of(table) for table in outdated(document, tables_of(document))}
    try:
        pages = words_of(document, pages_to_read(document)) if any(teachers.values()) else {}
    except (UnreadableError, FileNotFoundError):
        return [(table, Reading([], "unreadable")) for table in teachers]
    if why_unread(pages) == AWAITING_OCR:
        return []  # `follow_recognition` queues it again.
    return [(table, read_rows(table, own, pages, document)) for table, own in teachers.items()]


def _extract(claim: Claim) -> None:
    if (document := Document.objects.filter(pk=claim.subject).first()) is None:
        return
    readings = _read(document)
    with claim.completing():
        if readings and (locked := Document.objects.select_for_update().filter(pk=document.pk).first()):
            store_readings(locked, readings)


def _extract_class(claim: Claim) -> None:
    """Give each document a job of its own, since one may have hundreds of pages."""
    class_id, _colon, after = claim.subject.partition(":")
    ids = classified_documents(int(class_id)).order_by("pk").values_list("pk", flat=True)
    with claim.completing():
        batch = list((ids.filter(pk__gt=after) if after else ids)[:BATCH])
        EXTRACT.enqueue_all(batch)
        if len(batch) == BATCH:
            EXTRACT_CLASS.enqueue(f"{class_id}:{batch[-1]}")


EXTRACT = JobKind("extract_tables", _("Extract a document's tables"), _extract, priority=PRIORITY - 1)
EXTRACT_CLASS = JobKind(
    "extract_class_tables", _("Extract a template's tables"), _extract_class, priority=PRIORITY - 2
)
