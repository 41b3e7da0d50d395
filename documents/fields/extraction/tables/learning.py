from collections.abc import Mapping, Sequence

from documents.fields.extraction.layout import Layout, Page
from documents.fields.extraction.tables.results import Column, RowsNotFoundError
from documents.fields.extraction.tables.rules import TableRule


def learn_table(
    pages: Mapping[int, Page],
    columns: Sequence[Column],
    rows: Sequence[Sequence[str]],
    convention: str = "",
    near: tuple[int, Sequence[float]] | None = None,
) -> TableRule:
    lines = [[cell.text for cell in line.cells] for line in Layout(pages).lines]
    rule: TableRule = {}
    for number, row in enumerate(rows, 1):
        cells = next((cells for cells in lines if all(one in cells for one in row if one)), None)
        if cells is None:
            absent = (c.name for c, one in zip(columns, row, strict=True) if not any(one in x for x in lines))
            raise RowsNotFoundError(number, next(absent, ""))
        places = {c.name: cells.index(one) for c, one in zip(columns, row, strict=True) if one}
        rule = rule or {"version": 1, "page": 1, "count": len(cells), "places": places}
    return rule
