"""Work out a table's lanes from the taught rows, and give each its heading and its column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from core.text import aligned_key
from documents.fields.extraction.layout import Span
from documents.fields.extraction.tables.headings import (
    Stack,
    holds_values,
    likeness,
    pair_by_place,
    split_blocks,
)
from documents.fields.extraction.tables.locating import Located, Match
from documents.fields.extraction.tables.results import Column, RowsNotFoundError
from documents.fields.extraction.tables.tokens import WIDE, Strip, Token, is_note, kind_of, text_of

_KINDS = {"date": "date", "money": "amount", "number": "amount"}


@dataclass(eq=False)
class Draft:
    """A lane while it is learnt."""

    left: float
    right: float
    cells: dict[int, list[Token]] = field(default_factory=dict)  # By taught row.
    column: Column | None = None
    heading: int | None = None
    wraps: str = "text"
    twin: str = ""

    def add(self, row: int, tokens: list[Token]) -> None:
        self.left, self.right = min(self.left, tokens[0].left), max(self.right, tokens[-1].right)
        self.cells[row] = self.cells.get(row, []) + tokens

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)


def kind_in(draft: Draft) -> str:
    """The kind of a lane's cells, from its column's type or else from what the taught rows have there."""
    if draft.column and draft.column.type != "text":
        return _KINDS.get(draft.column.type, "code")
    texts = [text_of(tokens) for tokens in draft.cells.values()]
    kinds = {"code" if text.isdigit() else kind_of(text) for text in texts} - {""}
    if "text" in kinds or not kinds:
        return "text" if kinds or draft.column else ""
    return kinds.pop() if len(kinds) == 1 and not draft.column else "code"


def main_line(strips: Sequence[Strip], row: Located) -> int:
    """The first of the lines that hold most of a row's cells."""
    counts = Counter(piece.at for match in row.values() for piece in match.pieces)
    typed = Counter(match.at for match in row.values() if len(match.pieces) == 1)
    return max(counts, key=lambda at: (counts[at] + typed[at], holds_values(strips[at]), -at))


def draft_tiers(
    strips: Sequence[Strip], columns: Sequence[Column], located: list[Located], mains: list[int]
) -> dict[float, list[Draft]]:
    """The lanes of each line of a record, by its distance from the main line."""
    tiers: dict[float, list[Draft]] = {0.0: []}
    named: dict[int, Draft] = {}
    lines: dict[tuple[int, int], list[Draft]] = dict.fromkeys(enumerate(mains), tiers[0.0])
    used = {
        token.span
        for row in located
        for one in row.values()
        for piece in one.pieces
        for token in piece.tokens
    }
    for n, (row, main) in enumerate(zip(located, mains, strict=True)):
        for c, match in row.items():
            beside = _is_beside(strips, match, main)
            if c not in named:
                named[c] = Draft(match.left, match.right, column=columns[c])
                tier = tiers.setdefault(0.0 if beside else round(strips[match.at].y - strips[main].y, 1), [])
                tier.append(named[c])
            if not beside:
                lines[n, match.at] = next(tier for tier in tiers.values() if named[c] in tier)
            for piece in match.pieces:
                named[c].add(n, piece.tokens)
            if any(is_note(piece.tokens) for piece in match.pieces[1:]):
                named[c].wraps = "notes"
            elif _leaves_out(strips, match.pieces[-1].at, match.pieces[-1].tokens, used, mains):
                named[c].wraps = ""
    for (n, at), tier in lines.items():
        for tokens in _leftovers(strips[at], used):
            left, right = tokens[0].left, tokens[-1].right
            over = [draft for draft in tier if draft.overlap(left, right) > 0]
            free = [draft for draft in over if n not in draft.cells or draft.column is None]
            if free and free[0].column is None:
                free[0].add(n, tokens)
            elif not over or tokens[0].gap <= WIDE or not free:
                tier.append(Draft(left, right, {n: tokens}))
    for tier in tiers.values():
        tier.sort(key=lambda draft: draft.left + draft.right)
    return tiers


def refuse_mixed_rows(
    strips: Sequence[Strip],
    columns: Sequence[Column],
    located: list[Located],
    mains: list[int],
    stacks: Sequence[Stack],
) -> None:
    """Raise RowsNotFoundError if a typed row has cells from different printed rows.

    A cell on a line like the main one is another row's, unless the headings also take a line for each.
    """
    stacked = bool(stacks) and all(len({token.span.line for token in stack.tokens}) > 1 for stack in stacks)
    for number, (row, main) in enumerate(zip(located, mains, strict=True), 1):
        own = strips[main].cells()
        for c, match in row.items():
            if _is_beside(strips, match, main):
                continue
            alike = sum(
                any(
                    kind_of(text_of(one)) == kind_of(text_of(cell))
                    and one[0].left < cell[-1].right
                    and cell[0].left < one[-1].right
                    for one in strips[match.at].cells()
                )
                for cell in own
            )
            elsewhere = any(
                c in other and _is_beside(strips, other[c], at)
                for other, at in zip(located, mains, strict=True)
            )
            if elsewhere or (alike > 0.7 * len(own) and not stacked):
                raise RowsNotFoundError(number, columns[c].name)


def _is_beside(strips: Sequence[Strip], match: Match, main: int) -> bool:
    """Whether a cell is on the main line or wraps around it, rather than on another line of the record."""
    downs = [(strips[piece.at].y - strips[main].y) / strips[main].size for piece in match.pieces]
    return min(downs) - 0.8 < 0 < max(downs) + 0.8


def _leaves_out(
    strips: Sequence[Strip], at: int, cell: list[Token], used: set[Span], mains: list[int]
) -> bool:
    """Whether text that was not typed stands right under the cell, before the next taught row."""
    if not at + 1 < max(mains) or strips[at + 1].y - strips[at].y > 1.6 * strips[at].size or at + 1 in mains:
        return False
    groups = strips[at + 1].groups()
    below = next((one for one in groups if one[0].left < cell[-1].right and cell[0].left < one[-1].right), [])
    lines_up = below and min(abs(below[0].left - cell[0].left), abs(below[-1].right - cell[-1].right)) < 2
    return bool(lines_up) and not is_note(below) and used.isdisjoint(token.span for token in below)


def _leftovers(strip: Strip, used: set[Span]) -> list[list[Token]]:
    """The cells of a line that nobody typed."""
    runs = (run for cell in strip.cells() for run in groupby(cell, key=lambda token: token.span in used))
    return [list(tokens) for typed, tokens in runs if not typed]


def own_block(stacks: list[Stack], drafts: list[Draft]) -> Sequence[Stack]:
    """The headings of the block that was taught. Drops the lanes of the other blocks from `drafts`."""
    blocks = split_blocks(stacks, 2)
    edges = [(one[-1].right + other[0].left) / 2 for one, other in pairwise(blocks)]

    def block_of(draft: Draft) -> int:
        return sum(edge < (draft.left + draft.right) / 2 for edge in edges)

    width = len(blocks[0])
    if len(blocks) > 1 and len(drafts) == len(stacks):
        places = {draft: n // width for n, draft in enumerate(drafts)}
    else:
        places = {draft: block_of(draft) for draft in drafts}
    taught = {places[draft] for draft in drafts if draft.column}
    if len(taught) > 1:
        return stacks
    drafts[:] = [draft for draft in drafts if places[draft] in taught]
    return blocks[taught.pop()]


def bare_blocks(drafts: list[Draft]) -> list[float]:
    """How far each block of a table without headings is from the first. Drops the later blocks' lanes."""
    kinds = ["figure" if kind_in(draft) in ("code", "amount") else kind_in(draft) for draft in drafts]
    for width in range(2, len(drafts) // 2 + 1):
        repeats = len(drafts) % width == 0 and kinds[width:] == kinds[:-width] and len({*kinds}) > 1
        if repeats and not any(draft.column for draft in drafts[width:]):
            shifts = [draft.left - drafts[0].left for draft in drafts[::width]]
            del drafts[width:]
            return shifts
    return [0.0]


def put_under(stacks: Sequence[Stack], drafts: list[Draft]) -> None:
    """Give lanes their headings. A heading with nothing under it gets a lane."""
    for i, j in pair_by_place([(one.left, one.right, 1.2 if one.column else 1.0) for one in drafts], stacks):
        drafts[i].heading = j
    for j, stack in enumerate(stacks):
        if all(draft.heading != j and draft.overlap(stack.left, stack.right) <= 0 for draft in drafts):
            drafts.append(Draft(stack.left, stack.right, heading=j))
    drafts.sort(key=lambda draft: draft.left + draft.right)


def place_empty(
    columns: Sequence[Column], stacks: Sequence[Stack], drafts: list[Draft], tiers: dict[float, list[Draft]]
) -> None:
    """Find the lane of each column that no taught row fills, by its name or else by its neighbours."""
    for n, column in enumerate(columns):
        placed = {draft.column: draft for tier in (drafts, *tiers.values()) for draft in tier}
        if column in placed:
            continue
        free = [draft for draft in drafts if not draft.column and not kind_in(draft)]
        named = [draft for draft in free if _naming(column, stacks, draft) >= 0.5]
        left = max((placed[other].left for other in columns[:n][-1:] if other in placed), default=0)
        right = next((placed[other].left for other in columns[n:] if other in placed), float("inf"))
        between = [draft for draft in free if left < draft.left < right]
        waiting = next((m for m, other in enumerate(columns[n:]) if other in placed), len(columns) - n)
        if named:
            max(named, key=lambda draft: _naming(column, stacks, draft)).column = column
        elif len(between) == waiting or len(free) == 1:
            (between or free)[0].column = column


def settle_twins(stacks: Sequence[Stack], drafts: list[Draft]) -> None:
    """Where two lanes hold the typed cells, let the headings choose, or else remember the doubt."""

    def texts(draft: Draft) -> dict[int, str]:
        return {row: text_of(tokens) for row, tokens in draft.cells.items()}

    for draft in drafts:
        for other in drafts:
            if draft.column and other is not draft and draft.cells and texts(other) == texts(draft):
                pairs = ((draft.column, draft, other), (other.column, other, draft))
                gain = sum(_naming(c, stacks, to) - _naming(c, stacks, at) for c, at, to in pairs if c)
                if gain > 0:
                    draft.column, other.column, other.twin = other.column, draft.column, ""
                elif gain == 0 and not other.column:
                    other.twin = draft.column.name


def _naming(column: Column, stacks: Sequence[Stack], draft: Draft) -> float:
    """How much a column's name is like a lane's heading."""
    name = aligned_key(column.name).replace("_", " ").split()
    return 0.0 if draft.heading is None else likeness(name, stacks[draft.heading].words)
