"""The headings over a table: which lines hold them, and which words stand over which column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.tables.rules import HIDDEN
from documents.fields.extraction.tables.tokens import NARROW, VALUES, WIDE, Strip, Token

Pairs = set[tuple[str, str]]  # Of neighbouring words.

_MAX_LINES = 5
_FURTHEST = 220  # Points between a cell and its heading.
_LINKS = {"de", "da", "do", "das", "dos", "of", "the", "em", "in"}
# A heading may name the period, which changes from one document to the next.
_MONTHS = re.compile(
    r"janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)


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
    """The headings from left to right. Neighbouring words part at `seams`, and hold together `within`."""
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
    """The headings of each block, where the same `least` or more stand side by side."""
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
    """From 0 to 1, whatever the order of the words, and forgiving of abbreviations and misread letters.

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
    """Which heading each cell is under or nearest to. A cell is its left, its right and its claim to one."""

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
