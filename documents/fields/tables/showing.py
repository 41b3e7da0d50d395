"""What a document's page shows of a table: a window of its rows, and the columns to teach."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.text import fold
from documents.fields.models import LONGEST_NAME, Convention, Origin, Type
from documents.fields.tables.cells import typing_convention, written_cell
from documents.fields.tables.models import CELL_FLAGS, MOST_COLUMNS, Cell, Grid, Row, Table
from documents.fields.tables.teaching import Marked

WINDOW = 50
WIDEST = 32  # In characters. A longer cell scrolls within its box.


class ShownCell(NamedTuple):
    text: str
    problem: str


@dataclass
class Offer:
    """A column in the teaching form."""

    name: str = ""
    type: str = Type.TEXT
    cells: list[str] = field(default_factory=list)
    kept: bool = True


def shown_cells(grid: Grid, row: Row) -> list[ShownCell]:
    convention, cells = typing_convention(grid), [Cell(*cell) for cell in row["cells"]]
    return [
        ShownCell(written_cell(column["type"], cell, convention), _problem(cell.flag))
        for column, cell in zip(grid.columns, cells, strict=True)
    ]


def _problem(flag: str) -> str:
    return str(CELL_FLAGS.get(flag, CELL_FLAGS["doubtful"])) if flag else ""


def shown_status(grid: Grid) -> dict[str, Any]:
    doubtful = grid.doubtful_rows
    return {
        "grid": grid,
        "doubts": len(doubtful),
        "first_doubt": doubtful[0] if doubtful else None,
        "edited": grid.origin == Origin.CORRECTED,
    }


def shown_grid(grid: Grid, start: int = 0) -> dict[str, Any]:
    """The rows from the index `start`, or the last ones if there are not so many."""
    start = max(0, start if start < len(grid.rows) else len(grid.rows) - WINDOW)
    window = grid.rows[start : start + WINDOW]
    cells = [shown_cells(grid, row) for row in window]
    columns = [
        {
            "name": column["name"],
            "numeric": column["type"] in (Type.MONEY, Type.NUMBER),
            "size": min(WIDEST, max([6 if cells else 12, *(len(row[at].text) + 1 for row in cells)])),
        }
        for at, column in enumerate(grid.columns)
    ]
    rows = [
        {
            "number": start + at + 1,
            "page": row["page"],
            "box": " ".join(map(str, row["box"] or ())),
            "cells": list(zip(columns, cells[at], strict=True)),
        }
        for at, row in enumerate(window)
    ]
    return {
        **shown_status(grid),
        "start": start,
        "window": WINDOW,
        "columns": columns,
        "rows": rows,
        "blank": {"cells": [(column, ShownCell("", "")) for column in columns]},
        "spelling": Convention.EN.label if typing_convention(grid) == Convention.EN else "",
    }


def offered_columns(marked: Marked | None, table: Table | None, grid: Grid | None) -> list[Offer]:
    """A column for each marked cell, named as in `table` where possible. Without a mark, the table's."""
    if marked is None:
        return [Offer(**column) for column in table.columns] if table else [Offer(), Offer()]
    offers = [
        Offer(heading.name[:LONGEST_NAME].strip(), heading.type, [row[at] for row in marked.rows])
        for at, heading in enumerate(marked.headings)
    ]
    if table:
        _name_after(offers, table, grid)
    for offer in offers[MOST_COLUMNS:]:
        offer.kept = False
    return offers


def _name_after(offers: Sequence[Offer], table: Table, grid: Grid | None) -> None:
    """Give the marked columns the names that the table has for them.

    A column is known by its heading, by the cells that were read into it, or else by its place and type.
    """
    free = dict(enumerate(offers))
    unplaced = dict(enumerate(table.columns))
    read = {name: {cell.printed for cell in grid.column(name)} for name in grid.names} if grid else {}
    same_width = len(offers) == len(table.columns)

    def likeness(at: int, place: int) -> tuple[bool, bool, bool]:
        offer, column = offers[at], table.columns[place]
        return (
            fold(offer.name) == fold(column["name"]),
            any(offer.cells) and read.get(column["name"], set()).issuperset(offer.cells),
            same_width and at == place and offer.type == column["type"],
        )

    pairs = [(at, place) for at in free for place in unplaced if any(likeness(at, place))]
    for at, place in sorted(pairs, key=lambda pair: likeness(*pair), reverse=True):
        if at in free and place in unplaced:
            offer, column = free.pop(at), unplaced.pop(place)
            offer.name, offer.type = column["name"], column["type"]
    for offer in () if unplaced else free.values():
        offer.kept = False
