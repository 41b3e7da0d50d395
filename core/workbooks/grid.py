"""One sheet's cells as its user sees them, within limits."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

SPANNED = "\x1f"
"""Stands under a merged cell, to the right of its text. It is white space, so it reads as an empty cell."""
NO_RESULT = "#FORMULA!"
"""Stands for a formula whose result was not saved."""
MAX_AREA = 10_000_000
"""Of the rectangle from A1 around a sheet's values. calamine takes memory for each cell in it."""


class UnreadError(Exception):
    """The workbook is refused. Its arguments are a code, and any detail for the message."""


@dataclass
class Allowance:
    """The limits left for a workbook. Repeated and merged cells count as often as they are shown."""

    rows: int
    columns: int
    cells: int
    characters: int

    def spend(self, cells: int, characters: int = 0) -> None:
        self.cells -= cells
        self.characters -= characters
        if self.cells < 0 or self.characters < 0:
            raise UnreadError("too_large")


@dataclass
class Grid:
    """The cells of one sheet, as they are read. Rows and columns count from 0."""

    name: str
    allowance: Allowance
    hidden: bool = False
    rows: dict[int, list[str]] = field(default_factory=dict)
    merges: list[tuple[range, range]] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    height: int = 0
    width: int = 0

    def reach(self, height: int, width: int) -> None:
        """Note that a value lies this far from the first cell."""
        if height > self.allowance.rows:
            raise UnreadError("too_many_rows")
        if width > self.allowance.columns:
            raise UnreadError("too_many_columns", height)
        self.height, self.width = max(self.height, height), max(self.width, width)
        if self.height * self.width > MAX_AREA:
            raise UnreadError("too_large")

    def text_at(self, row: int, column: int) -> str:
        return "".join(self.rows.get(row, [])[column : column + 1])

    def put(self, row: int, column: int, text: str, down: int = 1, across: int = 1) -> None:
        """Write a cell, and repeat it `down` and `across`."""
        if not text:
            return
        self.reach(row + down, column + across)
        self.allowance.spend(0, len(text) * down * across)
        for number in range(row, row + down):
            cells = self.rows.setdefault(number, [])
            missing = max(0, column + across - len(cells))
            self.allowance.spend(missing)
            cells.extend([""] * missing)
            cells[column : column + across] = [text] * across

    def merge(self, row: int, column: int, down: int, across: int) -> None:
        if down > 1 or across > 1:
            self.merges.append((range(row, row + down), range(column, column + across)))

    def finish(self) -> dict[str, Any]:
        """Fill in the merged cells, and move hidden columns to the end, where they are found last."""
        width = self.width
        hidden: set[int] = set()
        for span in self.hidden_columns:
            self.allowance.spend(len(span := span[: max(0, width - span.start)]))
            hidden.update(span)
        self._fill_merges(width, hidden)
        order = sorted(range(width), key=hidden.__contains__)
        for number, cells in self.rows.items() if hidden else ():
            self.allowance.spend(width - len(cells))
            self.rows[number] = [cells[column] if column < len(cells) else "" for column in order]
        for cells in self.rows.values():
            while cells and not cells[-1]:
                cells.pop()
        filled = sorted(number for number, cells in self.rows.items() if cells)
        self.allowance.spend(filled[-1] + 1 - len(filled) if filled else 0)  # An empty row costs memory too.
        return {
            "name": self.name,
            "hidden": self.hidden,
            "rows": [(number + 1, self.rows[number]) for number in filled],
            "hidden_rows": [number + 1 for span in self.hidden_rows for number in _within(filled, span)],
            "hidden_columns": bool(hidden),
        }

    def _fill_merges(self, width: int, hidden: set[int]) -> None:
        """Give a merged cell's text to each of its rows that has a cell of its own.

        It is never copied sideways: a heading across the table is not also its periods.
        """
        numbers, copies = sorted(self.rows), []
        for rows, columns in self.merges:
            left, columns = columns.start, range(columns.start, min(columns.stop, width))
            text = self.text_at(rows.start, left)
            shown_in = next((column for column in columns if column not in hidden), left)
            for number in _within(numbers, rows) if columns else ():
                self.allowance.spend(len(columns))
                cells = self.rows[number]
                for column in range(left + (number == rows.start), min(columns.stop, len(cells))):
                    cells[column] = ""  # Spreadsheets keep what a merge covers, and do not show it.
                copies.append((number, columns, shown_in, text))
        own = {number for number, cells in self.rows.items() if any(map(str.strip, cells))}
        for number, columns, shown_in, text in copies:
            if text and number in own:
                self.allowance.cells += len(columns)  # They were counted above.
                self.put(number, columns.start, SPANNED, across=len(columns))
                for column in {columns.start, shown_in}:
                    self.put(number, column, text)


def _within(numbers: list[int], span: range) -> list[int]:
    return numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]
