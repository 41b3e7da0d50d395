"""The headings over a table: which lines hold them, and which words stand over which column."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from documents.fields.extraction.amounts import CURRENCY
from documents.fields.extraction.tables.tokens import NARROW, VALUES, WIDE, Strip, Token

Pairs = set[tuple[str, str]]  # Of neighbouring words.

_MAX_LINES = 5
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
        token.kind in VALUES and re.search(r"\d[.,/-]\d", token.text) and token.gap > 0.2
        for token in strip.tokens
    )


def band_around(strips: Sequence[Strip], at: int, known: set[str]) -> range:
    """The lines that the heading at this one takes. Lines of `known` words may stand further off."""

    def joins(other: int, edge: int, inside: range) -> bool:
        if not 0 <= other < len(strips) or len(inside) >= _MAX_LINES:
            return False
        strip, step = strips[other], abs(strips[other].y - strips[edge].y) / strips[edge].size
        words = words_of(strip.tokens)
        if step < 0.85 and abs(strip.size - strips[edge].size) < 0.15 * strip.size:
            return True
        if words and 2 * sum(word in known for word in words) > len(words):
            return step < 2.1 and (other < edge or not holds_values(strip))
        return not words and step < 1.5 and not holds_values(strip)

    band = range(at, at + 1)
    while joins(band.start - 1, band.start, band):
        band = range(band.start - 1, band.stop)
    while joins(band.stop, band.stop - 1, band):
        band = range(band.start, band.stop + 1)
    return band


def stack_up(band: Sequence[Strip], seams: Pairs, within: Pairs) -> list[Stack]:
    """The headings from left to right. Neighbouring words part at `seams`, and hold together `within`."""
    stacks: list[Stack] = []
    lines = [_pieces(strip, seams, within) for strip in band]
    for pieces in sorted(lines[::-1], key=len, reverse=True):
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
    """From 0 to 1, whatever the order of the words, and forgiving of abbreviations and misread letters."""
    if not one or not other:
        return 0.0
    if "".join(one) == "".join(other):
        return 1.0
    shared = sum(
        max(_alike(a, b) for b in second) for first, second in ((one, other), (other, one)) for a in first
    )
    return shared / (len(one) + len(other))


def is_known(word: str, known: Iterable[str]) -> bool:
    return any(_alike(word, other) for other in known)


def pair_up(taught: Sequence[Sequence[str]], found: Sequence[Sequence[str]]) -> dict[int, tuple[int, float]]:
    """For each taught heading, the found one and their likeness: in order, unless one has plainly moved."""
    scores = [[likeness(one, other) for other in found] for one in taught]
    pairs: dict[int, tuple[int, float]] = {}
    for i, row in enumerate(scores):
        same = [j for j, score in enumerate(row) if score == 1]
        if len(same) == 1 and sum(other[same[0]] == 1 for other in scores) == 1:
            pairs[i] = (same[0], 1.0)
    fixed = {j: i for i, (j, _) in pairs.items()}
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())] * (len(found) + 1)
    for i, row in enumerate(scores):
        above, best = best, [best[0]]
        for j, score in enumerate(row):
            ways = [best[j], above[j + 1]]
            if score >= 0.45 and (fixed.get(j) == i or (i not in pairs and j not in fixed)):
                ways.append((above[j][0] + score**2 - 0.001 * abs(i - j), (*above[j][1], (i, j))))
            best.append(max(ways))
    return pairs | {i: (j, scores[i][j]) for i, j in best[-1][1]}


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
        if not pieces or token.gap > (WIDE if pair in within else NARROW) or (pair in seams - within and not linked):
            pieces.append([])
        pieces[-1].append(token)
    return pieces
