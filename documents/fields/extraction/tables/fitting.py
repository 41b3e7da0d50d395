"""Fit lanes to the rows that a page really has, and cut its lines into them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headers import Block
from documents.fields.extraction.tables.lanes import cut, refit
from documents.fields.extraction.tables.records import merge_halves
from documents.fields.extraction.tables.tokens import Strip, kind_of, text_of

Fitted = list[tuple[Block, list[Entry]]]


def fit_blocks(strips: Sequence[Strip], blocks: Sequence[Block], anywhere: bool) -> Fitted:
    """Cut the lines, fit the lanes to the first run of rows, and cut again. The rows may lie `anywhere`."""
    seeds = [_seeds(entries) for entries in _entries(strips, blocks)]
    fitted = [
        replace(block, lanes=refit(block.lanes, [seed.cells for seed in own]))
        for block, own in zip(blocks, seeds, strict=True)
    ]
    if anywhere and not any(seeds):
        fitted = _reseat(strips, blocks) or fitted
    return list(zip(fitted, _entries(strips, fitted), strict=True))


def continue_blocks(strips: Sequence[Strip], blocks: Sequence[Block]) -> Fitted:
    """Cut a page's first lines as the page before was cut, unless its margins or columns have moved."""
    entries = _entries(strips, blocks)
    stays = any(one.may_be_row and _is_seed(one) and one.neatness > 0.7 for own in entries for one in own)
    if not stays and (moved := _reseat(strips, blocks)):
        blocks, entries = moved, _entries(strips, moved)
    return list(zip(blocks, entries, strict=True))


def _entries(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[list[Entry]]:
    lanes = [lane for block in blocks for lane in block.lanes]
    starts = list(accumulate((len(block.lanes) for block in blocks), initial=0))
    entries: list[list[Entry]] = [[] for _ in blocks]
    for strip in strips:
        cells = cut(strip, lanes)
        for n, (start, end) in enumerate(pairwise(starts)):
            if own := {lane - start: tokens for lane, tokens in cells.items() if start <= lane < end}:
                tokens = [token for cell in own.values() for token in cell]
                part = strip if len(blocks) == 1 else replace(strip, tokens=tokens)
                entries[n].append(Entry([part], blocks[n].lanes, own))
    return [merge_halves(lines) for lines in entries]


def _is_seed(entry: Entry) -> bool:
    typed = any(lane.kind not in ("text", "") for lane in entry.lanes)
    parted = sum(tokens[0].gap > 0.1 for tokens in entry.cells.values()) >= 0.5 * len(entry.cells)
    return entry.fullness >= 0.7 and not entry.misfits and parted and bool(entry.evidence or not typed)


def _seeds(entries: Sequence[Entry]) -> list[Entry]:
    """The first run of lines that are plainly rows."""
    seeds: list[Entry] = []
    for entry in entries:
        if seeds and (
            entry.top - seeds[-1].bottom > 9 * entry.size
            or (entry.misfits and not entry.evidence and len(entry.strips[0].groups()) > 1)
        ):
            break
        near = sum(
            entry.lanes[n].distance(cell[0].left, cell[-1].right) < 3 * entry.size
            for n, cell in entry.cells.items()
        )
        if _is_seed(entry) and near >= 0.7 * len(entry.cells):
            seeds.append(entry)
    return [seed for seed in seeds if seed.fullness == 1] or seeds


def _reseat(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[Block]:
    """The lanes where a page without headings has them, if some lines fill them all, one cell to each."""
    lanes = [lane for block in blocks for lane in block.lanes]
    filled = [n for n, lane in enumerate(lanes) if lane.expected or lane.kind]
    if sum(lanes[n].kind not in ("text", "") for n in filled) < 2 or len(filled) < 3:
        return []
    cuts = []
    for groups in (strip.groups() for strip in strips):
        if len(groups) == len(filled) and all(
            lanes[n].accepts(kind_of(text_of(group))) for n, group in zip(filled, groups, strict=True)
        ):
            cuts.append(dict(zip(filled, groups, strict=True)))
    moved = iter(refit(lanes, cuts, moved=True))
    return [replace(block, lanes=[next(moved) for _ in block.lanes]) for block in blocks] if cuts else []
