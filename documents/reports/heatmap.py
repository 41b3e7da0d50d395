"""A confusion matrix laid out for the page."""

from collections import Counter
from dataclasses import dataclass

from documents.reports.confusion import NONE, OUTSIDE, Group, Matrix

MOST_ROWS = 150
DENSE_FROM = 26
SHADES = (0.05, 0.2, 0.5)  # Shares of a row from which a cell is one shade darker.


@dataclass(frozen=True)
class Cell:
    column: Group
    count: int
    share: float
    tone: str

    @property
    def shade(self) -> int:
        return sum(self.share >= edge for edge in SHADES)


@dataclass(frozen=True)
class HeatMap:
    columns: list[Group]
    rows: list[tuple[Group, list[Cell | None]]]
    left_out: int

    @property
    def dense(self) -> bool:
        return len(self.rows) >= DENSE_FROM


def lay_out(matrix: Matrix, *, only_mistakes: bool = False) -> HeatMap:
    """Lay a matrix out in tree order, so that confusions between versions lie next to the diagonal."""
    scores = [score for score in matrix.scores if score.mistakes or not only_mistakes]
    shown = sorted(scores, key=lambda score: -score.mistakes)[:MOST_ROWS]
    groups = sorted((score.group for score in shown), key=lambda group: group.path.split("/"))
    special = {group.key: group for pair in matrix.counts for group in pair}
    groups += [special[OUTSIDE]] if OUTSIDE in special else []
    columns = [*groups, special[NONE]] if NONE in special else groups
    totals: Counter[Group] = Counter()
    for (row, _), count in matrix.counts.items():
        totals[row] += count

    def cell(row: Group, column: Group) -> Cell | None:
        count = matrix.counts[row, column]
        tone = "right" if row == column else "unsuggested" if column.key == NONE else "wrong"
        return Cell(column, count, count / totals[row], tone) if count else None

    rows = [(row, [cell(row, column) for column in columns]) for row in groups]
    return HeatMap(columns, rows, len(scores) - len(shown))
