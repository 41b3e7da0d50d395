from collections.abc import Mapping, Sequence

from documents.fields.extraction.layout import Layout, Page, enclose
from documents.fields.extraction.places import Place
from documents.fields.extraction.tables.results import Column


def marked_rows(pages: Mapping[int, Page], page: int, box: Sequence[float]) -> list[list[Place]]:
    """The one or two rows under a box, equally long. An empty cell is a Place with nothing printed."""
    top, bottom = sorted((box[1], box[3]))
    lines = Layout({page: pages[page]}).lines if page in pages else []
    lines = [line for line in lines if top - 5 <= line.cells[0].middle <= bottom + 5][:2]
    rows = [[Place(page, enclose([cell]), cell.text) for cell in line.cells] for line in lines]
    return [row for row in rows if len(row) == len(rows[0])]


def headings_over(pages: Mapping[int, Page], rows: Sequence[Sequence[Place]]) -> list[Column]:
    """A name (the heading as printed, or "") and a type for each cell of the marked rows."""
    return [Column("", "text") for _ in rows[0]] if rows else []
