"""The tables of an HTML page, which many systems export under the name .xls. Each is a sheet."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from core.decoding import decode_text
from core.workbooks.grid import Allowance, Grid, UnreadError

_BREAKS = ("br", "p", "div", "li", "tr", "table", "h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def read(data: bytes, allowance: Allowance) -> list[Grid]:
    page = _Page(allowance)
    page.feed((decode_text(data) or "").replace("<![", "<!-["))  # The parser raises on Office's sections.
    page.close()
    for table in page.open:
        table.end_cell()
    if not page.grids:
        raise UnreadError("html_without_table")
    return page.grids


@dataclass
class _Table:
    grid: Grid
    row: int = -1
    column: int = 0
    cell: tuple[int, list[str]] | None = None  # The open cell's column and text.
    taken: dict[int, int] = field(default_factory=dict)  # By column, the first row that is free again.

    def start_row(self) -> None:
        self.end_cell()
        self.row, self.column = self.row + 1, 0

    def start_cell(self, down: int, across: int) -> None:
        self.end_cell()
        self.row = max(self.row, 0)
        while self.taken.get(self.column, 0) > self.row:
            self.column += 1
        self.cell = self.column, []
        self.grid.merge(self.row, self.column, down, across)
        self.taken |= dict.fromkeys(range(self.column, self.column + across), self.row + down)
        self.column += across

    def end_cell(self) -> None:
        if self.cell:
            lines = (" ".join(line.split()) for line in "".join(self.cell[1]).split("\n"))
            self.grid.put(self.row, self.cell[0], "\n".join(filter(None, lines)))
        self.cell = None


class _Page(HTMLParser):
    def __init__(self, allowance: Allowance) -> None:
        super().__init__()
        self.allowance = allowance
        self.grids: list[Grid] = []
        self.open: list[_Table] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        hidden = "hidden" in values or bool(_UNSEEN.search(values.get("style", "")))
        self._write("\n" if tag in _BREAKS else " " * (tag == "td"))
        if tag == "table":
            self.grids.append(Grid(str(len(self.grids) + 1), self.allowance, hidden))
            self.open.append(_Table(self.grids[-1]))
        elif self.open and tag == "tr":
            (table := self.open[-1]).start_row()
            table.grid.hidden_rows += [range(table.row, table.row + 1)] * hidden
        elif self.open and tag in ("td", "th"):
            down, across = (_span(values.get(name, "")) for name in ("rowspan", "colspan"))
            self.open[-1].start_cell(down or self.allowance.rows, min(across or 1, 1000))  # As in a browser.

    def handle_endtag(self, tag: str) -> None:
        self._write("\n" * (tag in _BREAKS))
        if self.open and tag in ("td", "th", "tr", "table"):
            (self.open.pop() if tag == "table" else self.open[-1]).end_cell()

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # A script or a style.
            self._write(data.replace("\n", " "))

    def _write(self, text: str) -> None:
        for table in self.open:
            if table.cell:
                table.cell[1].append(text)


def _span(value: str) -> int:
    return int(found[0]) if (found := re.search("[0-9]{1,9}", value)) else 1
