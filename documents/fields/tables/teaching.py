"""Learn a table's rule from its first rows, which a person types or marks on the page."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError, UnavailableError
from core.jobs import Claim, JobKind
from core.models import User
from core.text import storable
from documents.fields import extraction
from documents.fields.answers import SPELLED, class_of, require_convention
from documents.fields.extraction import tables
from documents.fields.jobs import PRIORITY
from documents.fields.models import Convention, Origin
from documents.fields.searching import OCR_WAIT_SECONDS, SEARCHED_PAGES, Selection
from documents.fields.tables.cells import cleaned, parse_cell
from documents.fields.tables.jobs import EXTRACT, extract_again, store_readings
from documents.fields.tables.models import Cell, Column, Grid, Table
from documents.fields.tables.naming import checked_columns, table_named
from documents.fields.tables.reading import Pages, as_columns, read_rows, shares, words_of
from documents.fields.teaching import lock_for_lesson
from documents.fields.values import index_values
from documents.locking import lock_document
from documents.models import Document
from documents.reading import ReaderUnavailableError, UnreadableError
from documents.reasons import AWAITING_OCR, message_for
from documents.storage.positions import why_unread

TAUGHT = Action("table_taught", gettext_lazy("Taught a table"))

AFTER_LESSON: list[Callable[[Table], None]] = []
"""For the layers above: the table has gained a rule. Called in that transaction."""

MOST_TAUGHT_ROWS = 2
MOST_RULES = 20  # Of one table; the oldest go.


class Marked(NamedTuple):
    headings: list[tables.Column]
    rows: list[list[str]]
    boxes: list[list[float]]  # Of the cells, in fractions of the page.


class Lesson(NamedTuple):
    table: Table
    kept: bool  # A person had edited this document's rows, which stay.


def marked_cells(document: Document, mark: Selection) -> Marked:
    """Find the one or two rows under a mark, and suggest a name and a type for each of their cells."""
    if 1 <= mark.page <= document.page_count:
        pages = _pages(document, [mark.page])
        if rows := tables.marked_rows(pages, *mark.on(pages)):
            boxes = [shares(cell.box, pages[mark.page]) for row in rows for cell in row if cell.printed]
            printed = [[storable(cell.printed) for cell in row] for row in rows]
            return Marked(tables.headings_over(pages, rows), printed, boxes)
        _require_words(pages)
    raise RefusedError("no_rows", _("There is no row there. Mark again, or type the cells."))


def teach_table(
    document: Document,
    name: str,
    columns: Sequence[Mapping[str, str]],
    rows: Sequence[Sequence[str]],
    *,
    by: User | None,
    convention: str = "",
    mark: Selection | None = None,
    unattended: bool = False,
    may_drop: bool = True,
) -> Lesson:
    """Learn a table from one or two of its rows as printed. These columns replace any that it had.

    A short document has its rows on return. An `unattended` caller cannot be asked for the spelling.
    """
    node = class_of(document)
    table = table_named(node, name, columns)
    own, rows = checked_columns(columns, table.columns), _checked_rows(rows, len(columns))
    require_convention(convention)
    mark = mark if mark and 1 <= mark.page <= document.page_count else None
    pages = _pages(document, _searched(document, mark))
    whole = len(pages) == document.page_count and why_unread(pages) != AWAITING_OCR
    spelling = _settle(table, own, rows, pages, convention, unattended)
    for row in rows:
        for column, printed in zip(own, row, strict=True):
            parse_cell(column, printed, spelling[0])
    rule = _learn(pages, own, rows, mark)
    dropped = [one["name"] for one in table.columns if one["name"] not in {new["name"] for new in own}]
    if dropped and not may_drop:
        message = _("Saving takes these columns out of this template's table: %(names)s.")
        raise ConflictError("columns_dropped", message % {"names": ", ".join(dropped)})

    with transaction.atomic():
        lock_for_lesson(document, node.pk)
        table = table_named(node, name, columns)
        if table.pk and any(column not in table.columns for column in own):
            table.rules.all().delete()  # They cannot tell where the new column is.
        table.columns, (table.convention, table.assumed) = own, spelling
        EXTRACT.enqueue(document.pk)  # Ahead of the template's other documents.
        _add_rule(table, rule, document)
        grids = Grid.objects.filter(document=document, name=table.name)
        kept = grids.filter(origin=Origin.CORRECTED, row_count__gt=0).exists()
        if not kept and whole:
            grids.update(origin=Origin.RULE, revision=0)
        elif not kept and grids.only("pk").delete()[0]:  # The answer must not show the earlier rows.
            index_values(document)
        TAUGHT.record(by, document.pk, table=table.pk, template=node.path)
    if whole:
        _read_now(document, table, pages)
    return Lesson(table, kept)


def _read_now(document: Document, table: Table, pages: Pages) -> None:
    reading = read_rows(table, [table], pages, document)
    with transaction.atomic():
        lock_document(document)
        store_readings(document, [(table, reading)])


def _add_rule(table: Table, rule: tables.TableRule, source: Document) -> None:
    extract_again(table)
    same = [known.pk for known in table.rules.all() if known.source_id == source.pk or known.content == rule]
    table.rules.filter(pk__in=same).delete()
    table.rules.create(content=rule, source=source)
    table.rules.filter(
        pk__in=[*table.rules.order_by("-pk").values_list("pk", flat=True)[MOST_RULES:]]
    ).delete()
    for hook in AFTER_LESSON:
        hook(table)


def _checked_rows(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    if not 0 < len(rows) <= MOST_TAUGHT_ROWS or any(len(row) != width for row in rows):
        raise RefusedError("invalid_rows", _("Give one or two rows, each with a cell for every column."))
    checked = [[cleaned(cell) for cell in row] for row in rows]
    if not all(map(any, checked)):
        raise RefusedError("invalid_rows", _("A taught row cannot be empty."))
    return checked


def _searched(document: Document, mark: Selection | None) -> list[int]:
    """The first pages, or those around a mark that lies further on."""
    first = mark.page - SEARCHED_PAGES // 2 if mark and mark.page > SEARCHED_PAGES else 1
    return list(range(first, min(first + SEARCHED_PAGES, document.page_count + 1)))


def _pages(document: Document, numbers: Sequence[int]) -> Pages:
    try:
        return words_of(document, numbers, wait=OCR_WAIT_SECONDS if document.scanned else 0)
    except UnreadableError as error:
        message = _("This document's pages could not be read. %(reason)s")
        raise RefusedError("unreadable", message % {"reason": message_for(error.problem)}) from None
    except (ReaderUnavailableError, OSError):
        raise UnavailableError("unavailable", _("The pages cannot be read just now. Try again.")) from None


def _require_words(pages: Pages) -> None:
    """Refuse with the true reason where rows were not found because the pages have not been read."""
    if (reason := why_unread(pages)) == AWAITING_OCR:
        raise UnavailableError(reason, _("This scan is still being recognised. Try again in a moment."))
    if reason:
        raise RefusedError(reason, message_for(reason))
    if not any(page.words for page in pages.values()):
        raise RefusedError("no_text", _("No words could be read on these pages."))


def _settle(
    table: Table, columns: list[Column], rows: list[list[str]], pages: Pages, stated: str, unattended: bool
) -> tuple[str, bool]:
    """The table's convention, and whether it is only assumed."""
    if not (types := {column["type"] for column in columns if column["type"] in SPELLED}):
        return "", False
    if settled := stated or ("" if table.assumed else table.convention):
        return settled, False
    cells = [pair for row in rows for pair in zip(columns, row, strict=True) if pair[0]["type"] in types]
    proved = {extraction.convention_of(column["type"], printed) for column, printed in cells if printed} - {
        ""
    }
    proved = proved or {extraction.infer_convention(type, pages) for type in types} - {""}
    if len(proved) == 1:
        return proved.pop(), False
    if proved:
        return "", False  # As in Britain: 31/12/2025 and 1,234.56. Each cell must then read one way only.
    assumed = table.convention or (Convention.BR.value if unattended else "")
    return assumed, bool(assumed)


def _learn(
    pages: Pages, columns: list[Column], rows: list[list[str]], mark: Selection | None
) -> tables.TableRule:
    try:
        return tables.learn_table(pages, as_columns(columns), rows, near=mark and mark.on(pages))
    except tables.RowsNotFoundError as error:
        _require_words(pages)
        message = _("Row %(row)d is not in the pages searched. Mark it, or type it exactly as printed.")
        if error.column:
            message = _(
                "The “%(name)s” of row %(row)d is not in the pages searched. Type it exactly as printed."
            )
        raise RefusedError("rows_not_found", message % {"row": error.row, "name": error.column}) from None
    except extraction.NoAnchorError:
        message = _("Nothing tells these rows from the other text. Give more columns, or a second row.")
        raise RefusedError("no_anchor", message) from None


def _learn_from_approved(claim: Claim) -> None:
    """Give a table without rules one of its own, from proposed rows that a person has approved."""
    grid = Grid.objects.filter(pk=int(claim.subject)).first()
    if grid is None or grid.table is None or grid.columns != grid.table.columns or grid.table.rules.exists():
        return
    if not (placed := [row for row in grid.rows if row["box"]][:MOST_TAUGHT_ROWS]):
        return
    mark, rows = (
        Selection(placed[0]["page"], placed[0]["box"]),
        [[Cell(*c).printed for c in r["cells"]] for r in placed],
    )
    try:
        pages = words_of(grid.document, _searched(grid.document, mark))
        spelling = _settle(grid.table, grid.columns, rows, pages, "", unattended=True)
        rule = _learn(pages, grid.columns, rows, mark)
    except (RefusedError, UnreadableError, FileNotFoundError):
        return  # The next approval tries again.
    with claim.completing():
        here = Document.objects.select_for_update().filter(pk=grid.document_id).first()
        table = (
            Table.objects.select_for_update().filter(pk=grid.table.pk, revision=grid.table.revision).first()
        )
        if here and table and here.template_class_id == table.template_class_id:
            table.convention, table.assumed = spelling
            _add_rule(table, rule, here)


LEARN = JobKind(
    "learn_table", gettext_lazy("Learn a table from approved rows"), _learn_from_approved, priority=PRIORITY
)
