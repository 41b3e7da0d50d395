"""Settle which heading stands over each taught lane, and which lane each column means."""

from collections.abc import Sequence
from itertools import pairwise

from core.text import aligned_key
from documents.fields.extraction.tables.drafts import Draft, kind_in
from documents.fields.extraction.tables.headings import (
    Stack,
    likeness,
    pair_by_place,
    split_blocks,
)
from documents.fields.extraction.tables.results import Column
from documents.fields.extraction.tables.tokens import (
    text_of,
)


def own_block(stacks: list[Stack], drafts: list[Draft]) -> Sequence[Stack]:
    """The headings of the block that was taught. The lanes of other blocks are dropped."""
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
    """How far each block of a table without headings is from the first. The others' lanes are dropped."""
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
