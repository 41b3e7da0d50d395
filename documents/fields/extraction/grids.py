"""Find a single value that stands in a table by its column's heading, wherever the column has moved."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product, takewhile

from core.text import aligned_key
from documents.fields.extraction.layout import Layout, Line, Span
from documents.fields.extraction.rules import Grid, Heading
from documents.fields.extraction.values import scan
from documents.fields.extraction.wording import Phrase, is_filler

_WORD = re.compile(r"[a-z]{2,}|%")
_FIGURE = re.compile(r"\d[.,/]\d\d|\d{5}")  # An amount, a date or a code, but not a year.
_SERIAL = re.compile(r"(\d{1,3})[ao°.]?(?: ?(?:/|de|of) ?\d{1,3})?")
_LINES_UP = 150
_HEADING_LINES = 3
_HEADED = 0.6  # Of a row's columns. With fewer, the line above is only more of a form.
_ALIKE = 0.4
_UNHEADED = 0.35  # A column without words may be any other, but is never taken for the taught one.
_MARGIN = 0.15


def columns(line: Line, type: str) -> list[Span]:
    """The line's cells. Figures that nearly touch are parted, and a lone currency sign is left out."""
    values = scan(line, type) if type != "text" else []
    found: list[Span] = []
    for cell in line.cells:
        inside = [value for value in values if value.meets(cell)]
        if len(inside) > 1 and all(
            not line.text[one.end : other.start].strip() for one, other in pairwise(inside)
        ):
            lead = cell._replace(end=max(cell.start, inside[0].start - 1))
            found += [*([lead] if lead.text else []), *inside]
        elif not (is_filler(aligned_key(cell.text)) and "$" in cell.text and "-" not in cell.text):
            found.append(cell)
    return found


def serial(cell: Span) -> int | None:
    """The number by which a row is counted: 3, 3ª or 3/12."""
    match = _SERIAL.fullmatch(aligned_key(cell.text))
    return int(match[1]) if match else None


def describe_grid(layout: Layout, value: Span, type: str, phrases: Sequence[Phrase]) -> Grid | None:
    """The headings over the value's row, in the words that a rule may store."""
    row = columns(value.line, type)
    at = next((at for at, cell in enumerate(row) if cell.meets(value)), None)
    if at is None or len(row) < 2 or not (is_filler(value.before + value.after) or row[at] == value):
        return None
    public = {word for phrase in phrases for word in _WORD.findall(phrase.text)} | {"%"}
    block = next(_blocks(layout, row), [])
    headings = [{w: weight for w, weight in own.items() if w in public} for own in _headings(block, row)]
    if not headings[at] or sum(map(bool, headings[1:])) < _HEADED * (len(row) - 1):
        return None
    grid: Grid = {"headings": headings, "at": at}
    for key in reversed(range(at)):
        if headings[key] and (number := serial(row[key])) is not None and _counts(layout, row[key], number):
            grid["key"] = (key, number)
            break
    if at and re.search(r"\d", row[0].text) and max(line.index for line in block) + 1 == value.line.index:
        grid["first"] = True
    return grid


def headed_cell(layout: Layout, line: Line, grid: Grid, type: str, at: int | None = None) -> Span | bool:
    """The line's cell under the taught heading. False if it has none, and True if the headings are gone."""
    row = columns(line, type)
    for block in _blocks(layout, row, across_pages=True):
        if _heads(block, grid):
            found = _align(grid["headings"], _headings(block, row), grid["at"] if at is None else at)
            return False if found is None else row[found]
    return True


def keyed_rows(layout: Layout, grid: Grid, type: str) -> Iterator[Line]:
    """The rows that have the taught one's serial number, under its heading."""
    at, number = grid["key"]
    for line in layout.lines:
        if any(serial(cell) == number for cell in line.cells):
            cell = headed_cell(layout, line, grid, type, at)
            if isinstance(cell, Span) and serial(cell) == number:
                yield line


def first_row(layout: Layout, grid: Grid, type: str, page: int) -> Line | None:
    """The first line with figures right under the taught headings, by choice on the taught page."""
    own = set(grid["headings"][grid["at"]])
    for index, line in sorted(enumerate(layout.lines), key=lambda one: one[1].page != page):
        if own.isdisjoint(_WORD.findall(line.folded)):
            continue
        for below in layout.lines[index + 1 : index + 1 + _HEADING_LINES]:
            block = next(_blocks(layout, columns(below, type)), [])
            if line in block and _FIGURE.search(below.text) and _heads(block, grid):
                return below
    return None


def _heads(block: Sequence[Line], grid: Grid) -> bool:
    """Whether these lines have at least half of the taught headings' words."""
    known = {word for heading in grid["headings"] for word in heading}
    return len(known & {word for line in block for word in _WORD.findall(line.folded)}) >= len(known) / 2


def _counts(layout: Layout, cell: Span, number: int) -> bool:
    """Whether the rows around it count up through this number."""
    index, near = cell.line.index, []
    for way in (-1, 1):
        lines = (layout.lines[at] for at in (index + way, index + 2 * way) if 0 <= at < len(layout.lines))
        others = [c for line in lines for c in line.cells if c.overlaps(cell.left, cell.right)][:1]
        near += [found == number + way for other in others if (found := serial(other)) is not None]
    return bool(near) and all(near)


def _blocks(layout: Layout, row: Sequence[Span], across_pages: bool = False) -> Iterator[list[Line]]:
    """The runs of lines above a row that could be its headings, the nearest first."""
    if not row:
        return
    own = row[0].line
    above = layout.lines[max(0, own.index - _LINES_UP) : own.index]
    above = [line for line in above if own.page - across_pages <= line.page]
    for at in reversed(range(len(above))):
        seed = above[at]
        if len(seed.cells) < 2 or _FIGURE.search(seed.text):
            continue
        worded = [
            cell for cell in seed.cells if ":" not in cell.text and _WORD.search(aligned_key(cell.text))
        ]
        if len(worded) > max(1, len(seed.cells) / 2) and _covered(worded, row) > 1:
            yield [*_stack(seed, above[:at][::-1], row), seed, *_stack(seed, above[at + 1 :], row)]


def _stack(seed: Line, lines: Sequence[Line], row: Sequence[Span]) -> Iterator[Line]:
    """The further lines of a heading. A title or a sentence is wider than a few columns."""

    def narrow(line: Line) -> bool:
        widest = max(sum(cell.overlaps(c.left, c.right) for c in row) for cell in line.cells)
        return not re.search(r"\d[.,/]\d\d|:", line.text) and widest <= max(1, min(3, len(row) // 2))

    last = seed.cells[0]
    for line in takewhile(narrow, lines[:_HEADING_LINES]):
        if line.page != seed.page or abs(line.cells[0].middle - last.middle) > 2.2 * last.size:
            return
        last = line.cells[0]
        yield line


def _covered(headings: Sequence[Span], row: Sequence[Span]) -> int:
    """How many of the row's columns have one of the headings `_near` them."""
    edges = [(heading.left, heading.right, 2 * heading.size) for heading in headings]
    return sum(
        any(left < end + reach and start - reach < right for left, right, reach in edges)
        for start, end in ((column.left, column.right) for column in row)
    )


def _near(heading: Span, column: Span) -> bool:
    reach = 2 * heading.size
    return heading.overlaps(column.left - reach, column.right + reach)


def _headings(block: Sequence[Line], row: Sequence[Span]) -> list[Heading]:
    """The words over each column, weighted 1 if right over it and 0.5 if they only span it."""
    headings: list[Heading] = [{} for _ in row]
    for line in block:
        over = [[at for at, c in enumerate(row) if cell.overlaps(c.left, c.right)] for cell in line.cells]
        bare = set(range(len(row))).difference(*over)
        for index, cell in enumerate(line.cells):
            # A heading may keep to the left of figures that keep to the right, or stand between two columns.
            limit = line.cells[index + 1].left if index + 1 < len(line.cells) else math.inf
            beside = [at for at in sorted(bare) if _near(cell, row[at])]
            beyond = [at for at in sorted(bare) if cell.right <= row[at].left and row[at].right <= limit]
            spanned = _centred(cell, over[index], bare, row) or beside or beyond[:1]
            for match in _WORD.finditer(line.folded, cell.start, cell.end):
                word = Span(line, *match.span())
                for at in spanned:
                    whole = len(spanned) == 1 or word.overlaps(row[at].left, row[at].right)
                    headings[at][match[0]] = max(headings[at].get(match[0], 0), 1 if whole else 0.5)
    return headings


def _centred(cell: Span, over: list[int], bare: set[int], row: Sequence[Span]) -> list[int]:
    """The columns that a heading overlaps, and any unheaded neighbours over which it is centred too."""
    if not over:
        return over

    def miss(first: int, last: int) -> float:
        return abs(row[first].left + row[last].right - cell.left - cell.right) / 2

    first, last = over[0], over[-1]
    starts = [first, *takewhile(bare.__contains__, range(first - 1, first - 3, -1))]
    ends = [last, *takewhile(bare.__contains__, range(last + 1, last + 3))]
    start, end = min(product(starts, ends), key=lambda run: miss(*run) + (run[1] - run[0]) * cell.size / 4)
    return list(range(start, end + 1))


def _likeness(one: Heading, other: Heading) -> float:
    if not one or not other:
        return _UNHEADED
    shared = sum(weight * other.get(word, 0) for word, weight in one.items())
    return shared / math.hypot(*one.values()) / math.hypot(*other.values())


def _align(taught: Sequence[Heading], found: Sequence[Heading], at: int) -> int | None:
    """The found column that is the taught one: by its heading alone, or else by the order of them all."""
    alike = [[_likeness(one, other) for other in found] for one in taught]
    best = max(range(len(found)), key=alike[at].__getitem__)
    rivals = [row[best] for row in alike[:at] + alike[at + 1 :]] + alike[at][:best] + alike[at][best + 1 :]
    if alike[at][best] > 0.95 and max(rivals, default=0) < 0.75:
        return best
    before = _prefix_scores(alike[:at], len(found))
    after = _prefix_scores([row[::-1] for row in alike[:at:-1]], len(found))[::-1]
    scores: dict[int | None, float] = {
        to: before[to] + alike[at][to] - _MARGIN + after[to + 1] for to in range(len(found))
    }
    if len(found) == len(taught):
        scores[at] += _MARGIN  # Probably nothing has moved.
    scores[None] = max(map(sum, zip(before, after, strict=True)))
    first, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    sure = first is not None and alike[at][first] >= _ALIKE and scores[first] - scores[second] >= _MARGIN
    return first if sure else None


def _prefix_scores(alike: Sequence[Sequence[float]], width: int) -> list[float]:
    """How well these taught columns match the first 0, 1, 2… found ones, in order."""
    scores = [0.0] * (width + 1)
    for row in alike:
        above, scores = scores, [0.0]
        for to, likeness in enumerate(row):
            scores.append(max(scores[-1], above[to + 1], above[to] + likeness - _MARGIN))
    return scores
