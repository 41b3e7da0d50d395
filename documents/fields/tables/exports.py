"""The rows of a template's tables, as sheets."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from core.exports import Sheet
from core.models import User
from core.text import fold
from documents.fields.reports import tabled_documents, typed_cell
from documents.fields.tables.models import Cell, Grid, Table
from models_registry.classes import within
from models_registry.models import TemplateClass

ROWS_AT_ONCE = 5_000


def tables_within(node: TemplateClass) -> QuerySet[Table]:
    return Table.objects.filter(within(node)).select_related("template_class")


def table_sheets(node: TemplateClass, viewer: User | None) -> Iterator[Sheet]:
    """A sheet for each name that a table has in or below the template."""
    for name in {fold(name): name for name in tables_within(node).values_list("name", flat=True)}.values():
        yield table_sheet(node, name, viewer)


def exported_grids(node: TemplateClass, name: str, viewer: User | None) -> QuerySet[Grid]:
    names = [table.name for table in tables_within(node) if fold(table.name) == fold(name)]
    return Grid.objects.filter(document__in=tabled_documents(node, viewer), name__in=names)


def table_sheet(node: TemplateClass, name: str, viewer: User | None) -> Sheet:
    """A line for each row. A flagged table without rows has one too, so that its absence shows."""
    grids = exported_grids(node, name, viewer)
    own = [table.columns for table in tables_within(node) if fold(table.name) == fold(name)]
    titles: dict[str, str] = {}
    for columns in [*own, *grids.order_by().values_list("columns", flat=True).distinct()]:
        for column in columns:
            titles.setdefault(fold(column["name"]), column["name"])
    details = ["id", _("File"), _("Template"), _("External id"), _("Row"), _("Page")]
    return Sheet(name, [*details, *titles.values(), _("To review")], _lines(grids, list(titles)))


def _lines(grids: QuerySet[Grid], keys: Sequence[str]) -> Iterator[list[object]]:
    details = (
        "document",
        "document__filename",
        "document__template_class__full_name",
        "document__external_id",
    )
    listed = list(grids.order_by("document__uploaded_at", "document").values_list("pk", "row_count"))
    batch, size = [], 0
    for at, (pk, count) in enumerate(listed, 1):
        batch.append(pk)
        size += count + 10
        if size >= ROWS_AT_ONCE or at == len(listed):
            loaded = Grid.objects.in_bulk(batch)
            about = {pk: rest for pk, *rest in Grid.objects.filter(pk__in=batch).values_list("pk", *details)}
            for pk in batch:
                if pk in loaded and pk in about:
                    yield from ([*about[pk], *line] for line in _own_lines(loaded[pk], keys))
            batch, size = [], 0


def _own_lines(grid: Grid, keys: Sequence[str]) -> Iterator[list[object]]:
    if grid.flag and not grid.rows:
        yield [None, None, *(None for _key in keys), grid.problem]
    own = [fold(name) for name in grid.names]
    whole = "" if grid.flag == "invalid" else grid.problem
    for number, row in enumerate(grid.rows, 1):
        cells = [(column, Cell(*cell)) for column, cell in zip(grid.columns, row["cells"], strict=True)]
        typed = dict(
            zip(own, (typed_cell(column["type"], cell.value) for column, cell in cells), strict=True)
        )
        doubts = filter(None, [whole, *(column["name"] for column, cell in cells if cell.flag)])
        yield [number, row["page"], *map(typed.get, keys), ", ".join(doubts)]
