"""The columns that are asked for, and the rows that come back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from documents.fields.extraction.layout import Box
from documents.fields.extraction.verdict import Found


class Column(NamedTuple):
    name: str
    type: str


@dataclass(frozen=True)
class FoundRow:
    """A row's cells by column, and where it is. An empty cell has neither a value nor a flag."""

    cells: dict[str, Found]
    page: int
    box: Box


@dataclass(frozen=True)
class FoundTable:
    """The rows that were read.

    `flag` is "", "missing", "invalid" (a cell is flagged) or "doubtful" (a row may be lost or false).
    """

    rows: list[FoundRow] = field(default_factory=list)
    flag: str = ""


class RowsNotFoundError(ValueError):
    """A taught row is not on the pages. `row` counts from 1; `column` is "" if no one cell is at fault."""

    def __init__(self, row: int, column: str = "") -> None:
        self.row, self.column = row, column
        super().__init__(f"Row {row} was not found" + (f" with its cell in {column!r}." if column else "."))
