"""The headings over a table: which lines hold them, which words head which column, and how alike two are."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.tables.rules import HIDDEN
from documents.fields.extraction.tables.tokens import (
    NARROW,
    VALUES,
    WIDE,
    Strip,
    Token,
    kind_of,
    span_of,
    text_of,
)

Pairs = set[tuple[str, str]]  # Of neighbouring words.

_MAX_LINES = 5
_FURTHEST = 220  # Points between a cell and its heading.
_LINKS = {"de", "da", "do", "das", "dos", "of", "the", "em", "in"}
# A heading may name the period, which changes from one document to the next.
_MONTHS = re.compile(
    r"janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)

Extent = tuple[float, float, str]  # A cell's left, right and kind.

_STRAYS = 4  # Section headings and the like, between the headings and a row.


@dataclass(eq=False)
class Stack:
    """One column's heading, which may take several lines."""

    left: float
    right: float
    tokens: list[Token] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        return words_of(self.tokens)


def words_of(tokens: Iterable[Token]) -> list[str]:
    return [word for token in tokens for word in _words(token.text)]


def holds_values(strip: Strip) -> bool:
    """Whether a line has a date or an amount that could hardly be a heading."""
    return any(
        token.kind in VALUES
        and re.search(r"\d[.,/-]\d", token.text)
        and (token.gap > NARROW or token.continues)
        for token in strip.tokens
    )


def band_around(strips: Sequence[Strip], at: int) -> range:
    """The lines around this one that could be part of the same headings."""

    def joins(other: int, edge: int) -> bool:
        if not 0 <= other < len(strips) or abs(other - at) >= _MAX_LINES:
            return False
        step = abs(strips[other].y - strips[edge].y) / strips[edge].size
        return step < 0.85 or (step < 2.1 and not holds_values(strips[other]))

    start, stop = at, at + 1
    while joins(start - 1, start):
        start -= 1
    while joins(stop, stop - 1):
        stop += 1
    return range(start, stop)


def stack_up(band: Sequence[Strip], seams: Pairs, within: Pairs) -> list[Stack]:
    """Group a band's words into headings, from left to right.

    Two neighbouring words are parted if their pair is in `seams`, and held together if it is in `within`.
    """
    stacks: list[Stack] = []
    lines = [_pieces(strip, seams, within) for strip in band]
    for pieces in sorted(lines, key=len)[::-1]:
        earlier = list(stacks)
        for piece in pieces:
            left, right = piece[0].left, piece[-1].right
            under = [stack for stack in earlier if min(right, stack.right) > max(left, stack.left)]
            if not under:
                stacks.append(Stack(left, right, list(piece)))
            for stack in under:
                stack.tokens += piece
                if len(under) == 1:
                    stack.left, stack.right = min(left, stack.left), max(right, stack.right)
    for stack in stacks:
        stack.tokens.sort(key=lambda token: (token.span.line.index, token.left))
    return sorted(stacks, key=lambda stack: stack.left)


def split_blocks(stacks: Sequence[Stack], least: int) -> list[Sequence[Stack]]:
    """Split the headings into blocks, where the same `least` or more repeat side by side."""
    words = [stack.words for stack in stacks]
    for width in range(max(least, 1), len(stacks) // 2 + 1):
        repeats = all(
            one == other or likeness(one, other) > 0.9
            for one, other in zip(words, words[width:], strict=False)
        )
        if repeats and len(stacks) % width == 0 and any(words):
            return [stacks[start : start + width] for start in range(0, len(stacks), width)]
    return [stacks]


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """How alike two headings are, from 0 to 1, allowing for word order, abbreviations and misread letters.

    Each HIDDEN in `one` stands for any word that is left over in `other`.
    """
    hidden, one = one.count(HIDDEN), [word for word in one if word != HIDDEN]
    if not one or not other:
        return 0.0
    if "".join(one) == "".join(other) and not hidden:
        return 1.0
    ours, theirs = ([max(_alike(a, b) for b in y) for a in x] for x, y in ((one, other), (other, one)))
    shared = sum(ours) + sum(theirs)
    return shared and (shared + 2 * min(hidden, theirs.count(0))) / (len(one) + hidden + len(other))


def is_known(word: str, known: Iterable[str]) -> bool:
    return any(_alike(word, other) for other in known)


def pair_up(taught: Sequence[Sequence[str]], found: Sequence[Sequence[str]]) -> dict[int, tuple[int, float]]:
    """For each taught heading, the found one and their likeness: in order, unless one has plainly moved."""
    scores = [[likeness(one, other) for other in found] for one in taught]
    sure = {}
    for i, row in enumerate(scores):
        if row.count(1) == 1 and sum(other[row.index(1)] == 1 for other in scores) == 1:
            sure[i] = row.index(1)

    def gain(i: int, j: int) -> float:
        free = sure.get(i) == j or (i not in sure and j not in sure.values())
        return scores[i][j] ** 2 - 0.001 * abs(i - j) if free and scores[i][j] >= 0.45 else 0.0

    pairs = sure | dict(_in_order(len(taught), len(found), gain))
    for i, row in enumerate(scores):
        j = row.index(max(row)) if row else 0
        if (
            row
            and i not in pairs
            and j not in pairs.values()
            and row[j] >= max(0.6, *(other[j] for other in scores))
        ):
            pairs[i] = j
    return {i: (j, scores[i][j]) for i, j in pairs.items()}


def pair_by_place(
    cells: Sequence[tuple[float, float, float]], stacks: Sequence[Stack]
) -> list[tuple[int, int]]:
    """Pair each cell with the heading that it is under or nearest to. A cell is (left, right, weight)."""

    def gain(i: int, j: int) -> float:
        (left, right, claim), stack = cells[i], stacks[j]
        overlap = min(right, stack.right) - max(left, stack.left)
        narrower = max(min(right - left, stack.right - stack.left), 1)
        # Figures set right can be nearer the next heading than their own, so more pairs beat nearer ones.
        apart = 0.6 + 0.4 / (1 - min(overlap, 0) / 40) if overlap > -_FURTHEST else 0
        return claim * (2 + overlap / narrower if overlap > 0 else apart)

    return _in_order(len(cells), len(stacks), gain)


def _in_order(these: int, those: int, gain: Callable[[int, int], float]) -> list[tuple[int, int]]:
    """The pairs that gain most without crossing."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0.0, [])] * (those + 1)
    for i in range(these):
        above, best = best, [best[0]]
        for j in range(those):
            ways = [best[j], above[j + 1]]
            if (more := gain(i, j)) > 0:
                ways.append((above[j][0] + more, [*above[j][1], (i, j)]))
            best.append(max(ways))
    return best[-1][1]


def seams_between(headings: Sequence[Sequence[str]]) -> Pairs:
    """The pairs of words that may be neighbours where one heading touches the next."""
    worded = [words for words in headings if words]
    return {(a, b) for first, second in pairwise([*worded, *worded[:1]]) for a in first for b in second}


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    if any(map(str.isdigit, text)):
        return ()
    words = re.findall(r"[^\W\d_]+|[%#]", re.sub(CURRENCY, "", text))
    return tuple(word for word in words if word not in _LINKS and not _MONTHS.fullmatch(word))


@lru_cache(maxsize=16384)
def _alike(one: str, other: str) -> float:
    short, long = sorted((one, other), key=len)
    if short == long:
        return 1.0
    if len(short) >= 3 and long.startswith(short):
        return 0.85
    if len(short) >= 4 and len(long) - len(short) < 3 and SequenceMatcher(None, short, long).ratio() >= 0.8:
        return 0.85
    return 0.0


def _pieces(strip: Strip, seams: Pairs, within: Pairs) -> list[list[Token]]:
    pieces: list[list[Token]] = []
    for token in strip.tokens:
        pair = (*words_of(pieces[-1] if pieces else [])[-1:], *_words(token.text)[:1])
        linked = bool(pieces) and pieces[-1][-1].text in (*_LINKS, "/")
        if (
            not pieces
            or token.gap > (WIDE if pair in within else NARROW)
            or (pair in seams - within and not linked)
        ):
            pieces.append([])
        pieces[-1].append(token)
    return pieces


def find_band(strips: Sequence[Strip], first: int, extents: Sequence[Extent]) -> list[Strip]:
    """Find the lines of headings above the line `first`, whatever their wording. There may be none."""
    strays = 0
    for at in range(first - 1, -1, -1):
        strip = strips[at]
        if strips[at + 1].y - strip.y > 6 * strip.size or strays > _STRAYS:
            break
        if strip.is_prose:
            strays += 2
        elif _is_row(strip, extents):
            strays = 0
        elif (band := _band(strips, at)) and _heads(band, extents):
            return band
        elif (
            len(strip.groups()) > 1
            or strip.tokens[0].left < extents[min(1, len(extents) - 1)][0] - strip.size
        ):
            strays += 1  # Any other line may be part of a tall cell.
    return []


def cells_below(strips: Sequence[Strip]) -> list[Extent]:
    """The cells of the first of these lines that has values."""
    cells = next((strip.cells() for strip in strips if holds_values(strip)), [])
    return [(cell[0].left, cell[-1].right, "") for cell in cells]


def seams_over(band: Sequence[Strip], extents: Sequence[Extent]) -> set[tuple[str, str]]:
    """The pairs of neighbouring words that head different cells."""

    def owner(token: Token) -> int | None:
        overlaps = [min(right, token.right) - max(left, token.left) for left, right, _ in extents]
        return overlaps.index(max(overlaps)) if max(overlaps, default=0) > 0 else None

    seams = set()
    for strip in band:
        for group in strip.groups(NARROW):
            owned = [(at, n) for at, token in enumerate(group) if (n := owner(token)) is not None]
            for (start, one), (end, other) in pairwise(owned):
                # A label in front of the cell, or the rest of it, is no column of its own.
                if one != other and extents[other][0] - extents[one][1] > 0.3 * strip.size:
                    at = max(
                        range(start + 1, end + 1),
                        key=lambda at: (
                            round(group[at].gap, 1),
                            group[at].span.text[0].isupper(),
                            -abs(group[at].left - extents[other][0]),
                        ),
                    )
                    seams |= {(a, b) for a in words_of(group[:at])[-1:] for b in words_of(group[at:])[:1]}
    return seams


def _is_row(strip: Strip, extents: Sequence[Extent]) -> bool:
    typed = [(left, right) for left, right, kind in extents if kind in VALUES]
    values = [token for token in strip.tokens if token.kind and not words_of([token]) and not _is_year(token)]
    filled = sum(any(token.left < right and left < token.right for token in values) for left, right in typed)
    return bool(typed) and len(strip.cells()) >= min(len(extents), 2) and 2 * filled >= len(typed)


def _is_year(token: Token) -> bool:
    return len(token.text) == 4 and token.text.isdigit() and token.text[:2] in ("19", "20")


def _band(strips: Sequence[Strip], last: int) -> list[Strip]:
    """This line, and those above it that its cells wrap from."""
    band = [strips[last]]
    for strip in reversed(strips[max(last - _MAX_LINES + 1, 0) : last]):
        step, groups = (band[0].y - strip.y) / strip.size, strip.groups(NARROW)
        below = [group for other in band for group in other.groups(NARROW)]
        alone = 1 in (len(groups), len(below))
        if abs(strip.size - band[0].size) > 0.2 * strip.size or step > (1.4 if alone else 1.8):
            break
        if step > 0.85:
            wraps = sum(any(_lined_up(group, other, strip.size) for other in below) for group in groups)
            if (
                2 * wraps < min(len(groups), len(below))
                or holds_values(strip)
                or ":" in text_of(strip.tokens)
            ):
                break
            if (
                _stands_over(strip, band[0])
                or _is_title(strip, band[0])
                or (len(below) == 1 and _is_title(band[0], strip))
            ):
                break
        band.insert(0, strip)
    return band


def _stands_over(strip: Strip, headings: Strip) -> bool:
    """Whether a line is one phrase over the first heading, which does not read on from it."""
    first = headings.tokens
    goes_on = first[0].span.text[0].islower() or not words_of(strip.tokens[-1:])
    return (
        len(strip.groups(NARROW)) == 1
        and strip.tokens[0].left < first[0].right
        and len(headings.tokens) > 2
        and not goes_on
    )


def _is_title(strip: Strip, headings: Strip) -> bool:
    """Whether a line is one phrase that spans several headings, or is set otherwise than they are."""
    groups, others = strip.groups(NARROW), headings.groups(NARROW)
    if len(groups) > 1 or len(others) == 1:
        return False
    own, theirs = (span_of(one.tokens).text.isupper() for one in (strip, headings))
    return sum(_overlap(groups[0], other) for other in others) > 1 or (
        own and not theirs and len(text_of(strip.tokens)) > 5
    )


def _overlap(one: Sequence[Token], other: Sequence[Token]) -> bool:
    return one[0].left < other[-1].right and other[0].left < one[-1].right


def _lined_up(one: Sequence[Token], other: Sequence[Token], size: float) -> bool:
    left, right = one[0].left - other[0].left, one[-1].right - other[-1].right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.6 * size


def _heads(band: Sequence[Strip], extents: Sequence[Extent]) -> bool:
    """Whether the lines have wording, in separate cells, over most of the rows' cells."""
    groups = [group for strip in band for group in strip.groups(NARROW)]
    if 2 * sum(kind_of(text_of(group)) == "text" for group in groups) < len(groups) - sum(
        map(_is_year, (g[0] for g in groups))
    ):
        return False
    if 2 * sum(":" in text_of(group)[:-1] for group in groups) >= len(groups):
        return False
    reach = 4 * band[0].size
    covered = sum(
        any(g[0].left - reach < right and left < g[-1].right + reach for g in groups)
        for left, right, _ in extents
    )
    widest = max(len(strip.groups(NARROW)) for strip in band)
    return widest >= min(max(2, 0.25 * len(extents)), len(extents)) and 2 * covered >= len(extents)
