"""The rows that a person points at on a page, and what their columns might be called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

from core.text import aligned_key
from documents.fields.extraction.layout import Page, enclose
from documents.fields.extraction.places import Place
from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import (
    find_band,
    holds_values,
    pair_by_place,
    seams_over,
    stack_up,
)
from documents.fields.extraction.tables.lanes import Lane, cut
from documents.fields.extraction.tables.records import gather, merge_halves
from documents.fields.extraction.tables.results import Column
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, read_strips, span_of, text_of
from documents.fields.extraction.values import readings

_AROUND = 6  # Lines above and below the box, into which cells may wrap.
_CLICK = 12  # Points: a box narrower than this means the whole line.


def marked_rows(pages: Mapping[int, Page], page: int, box: Sequence[float]) -> list[list[Place]]:
    """The one or two rows under a box, equally long. An empty cell is a Place with nothing printed."""
    if page not in pages or not (strips := read_strips({page: pages[page]})[page]):
        return []
    left, top, right, bottom = strips[0].levelled(box)
    if right - left >= _CLICK:
        strips = [part for strip in strips if (part := _between(strip, left, right)).tokens]
    marked = [strip for strip in strips if top <= strip.y <= bottom]
    near = [strip for strip in strips if abs(strip.y - (top + bottom) / 2) < strip.size]
    marked = marked or sorted(near, key=lambda strip: abs(strip.y - (top + bottom) / 2))[:1]
    if not marked:
        return []
    start, end = strips.index(marked[0]), strips.index(marked[-1])
    around = strips[max(start - _AROUND, 0) : end + _AROUND + 1]
    lanes = _bridged(_lanes(_fullest(marked, around)), around)
    entries = gather(
        merge_halves([Entry([strip], lanes, cut(strip, lanes)) for strip in around]), [], None, None
    )
    touched = [entry for entry in entries if any(strip in marked for strip in entry.strips)]
    rows = ([entry for entry in touched if entry.may_be_row] or touched)[:2]
    filled = [n for n in range(len(lanes)) if any(row.lines(n) for row in rows)]
    return [[_place(row, n) for n in filled] for row in rows]


def headings_over(pages: Mapping[int, Page], rows: Sequence[Sequence[Place]]) -> list[Column]:
    """A name (the heading as printed, or "") and a type for each cell of the marked rows."""
    if not rows or not rows[0]:
        return []
    page = rows[0][0].page
    strips = read_strips({page: pages[page]})[page]
    columns = [[place for place in cells if place.printed] or [cells[0]] for cells in zip(*rows, strict=True)]
    extents = []
    for cells in columns:
        lefts, _, rights, _ = zip(*(strips[0].levelled(place.box) for place in cells), strict=True)
        extents.append((min(lefts), max(rights), kind_of(aligned_key(cells[0].printed))))
    top = min(strips[0].levelled(place.box)[1] for place in rows[0])
    band = find_band(strips, next((at for at, strip in enumerate(strips) if strip.y > top), 0), extents)
    stacks = stack_up(band, seams_over(band, extents), set())
    pairs = pair_by_place([(left, right, 1.0) for left, right, _ in extents], stacks)
    names = {n: " ".join(token.span.text for token in stacks[j].tokens) for n, j in pairs}
    return [
        Column(names.get(n, ""), _type([one.printed for one in cells])) for n, cells in enumerate(columns)
    ]


def _between(strip: Strip, left: float, right: float) -> Strip:
    """The line's cells that the box touches."""
    cells = [cell for cell in strip.cells() if cell[0].left < right and left < cell[-1].right]
    return replace(strip, tokens=[token for cell in cells for token in cell])


def _fullest(marked: list[Strip], around: list[Strip]) -> list[Strip]:
    """The lines that show the columns: the marked ones with values, or else the nearest such."""
    close = [strip for strip in around if abs(strip.y - marked[0].y) < 4 * strip.size]
    for lines in (marked, sorted(close, key=lambda strip: abs(strip.y - marked[0].y))):
        valued = [
            strip for strip in lines if len(strip.cells()) > 1 and any(one.kind for one in strip.tokens)
        ]
        if valued := [strip for strip in valued if holds_values(strip)] or valued * (lines is marked):
            most = max(len(strip.cells()) for strip in valued)
            rows = [strip for strip in valued if 2 * len(strip.cells()) > most][: 2 if lines is marked else 1]
            return rows + [strip for strip in around if 0 < abs(strip.y - rows[0].y) < 0.8 * strip.size]
    return marked[:2]


def _lanes(strips: Sequence[Strip]) -> list[Lane]:
    """A lane for each set of cells that overlap."""
    stacks: list[list[list[Token]]] = []
    for strip in sorted(strips, key=lambda strip: -len(strip.cells())):
        for cell in strip.cells():
            under = [
                one for one in stacks if one[0][0].left < cell[-1].right and cell[0].left < one[0][-1].right
            ]
            if len(under) == 1:
                under[0].append(cell)
            elif not under:
                stacks.append([cell])
    lanes = []
    for cells in sorted(stacks, key=lambda cells: cells[0][0].left):
        lefts, rights = [cell[0].left for cell in cells], [cell[-1].right for cell in cells]
        kinds = {kind_of(text_of(cell)) for cell in cells} - {""}
        kind = kinds.pop() if len(kinds) == 1 else ""
        lanes.append(Lane(median(lefts), median(rights), min(lefts), max(rights), kind, expected=bool(kind)))
    return lanes


def _bridged(lanes: list[Lane], around: Sequence[Strip]) -> list[Lane]:
    """Join two lanes of text if the gap between them is one that other rows write across."""
    rows = [strip for strip in around if holds_values(strip) and 2 * len(strip.groups()) > len(lanes)]
    joined = lanes[:1]
    for lane in lanes[1:]:
        last, middle = joined[-1], (joined[-1].high + lane.low) / 2
        across = any(one[0].left < middle < one[-1].right for strip in rows for one in strip.cells())
        close = lane.low - last.high < 0.6 * around[0].size
        if last.kind == lane.kind == "text" and (across or close):
            joined[-1] = replace(last, right=lane.right, high=lane.high)
        else:
            joined.append(lane)
    return joined


def _place(row: Entry, lane: int) -> Place:
    page = row.strips[0].page
    if spans := [span_of(tokens) for tokens in row.lines(lane)]:
        return Place(page, enclose(spans), " ".join(span.text for span in spans))
    line = span_of(row.strips[0].tokens)
    _, top, _, bottom = line.box
    return Place(page, line.line.turn.displayed((row.lanes[lane].low, top, row.lanes[lane].high, bottom)), "")


def _type(cells: Sequence[str]) -> str:
    """The narrowest type that reads every cell. Long or zero-led digits may be a code, and stay text."""
    cells = [cell for cell in cells if kind_of(aligned_key(cell))]
    fitting = [
        type for type in ("cpf_cnpj", "date", "money", "number") if all(readings(type, one) for one in cells)
    ]
    if (
        not cells
        or not fitting
        or (fitting[0] != "cpf_cnpj" and any(re.fullmatch(r"0\d+|\d{6,}", one) for one in cells))
    ):
        return "text"
    cents = any(re.search(r"[.,]\d\d\b|[$€£(]", one) for one in cells)
    return "number" if fitting[0] == "money" and not cents else fitting[0]
