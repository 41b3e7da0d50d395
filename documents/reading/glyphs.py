"""From the letters that a file draws to the words that a person reads."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

from documents.reading.boxes import UNSURE, Word
from documents.reading.cleaning import clean_text

# Lengths are in ems.
_SPACE = 0.15  # A fixed gap would join the words of small print.
_NARROWEST_SPACE = 0.22
_SAME_LINE = 3  # Points.
_SPACED_FROM, _WIDEST_SPACING, _WIDEST_COMB, _WORD_EXCESS = 0.06, 0.85, 1.7, 0.17
_LONGEST_WORD = 16

ACCENTS = dict(
    zip(
        "´ˊ`ˋ^ˆ~˜¨¸˚ˇ",
        "\u0301\u0301\u0300\u0300\u0302\u0302\u0303\u0303\u0308\u0327\u030a\u030c",
        strict=True,
    )
)
ACCENTS |= {mark: mark for mark in ACCENTS.values()}
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", strict=True))
_WHOLE_AMOUNT = re.compile(r"\D{0,4}(?:\d+|\d{1,3}(?:[.,]\d{3})+)")
_AMOUNT = re.compile(rf"{_WHOLE_AMOUNT.pattern}[.,]\d\d")
_TEXT, _LEFT, _TOP, _RIGHT, _BOTTOM, _SIZE, _SURE = map(
    attrgetter, ("text", "left", "top", "right", "bottom", "size", "sure")
)


class Glyph:
    """A character, turned so that it runs from left to right."""

    __slots__ = ("bottom", "contrast", "in_layer", "left", "right", "size", "sure", "text", "top")

    def __init__(
        self,
        text: str,
        left: float,
        top: float,
        right: float,
        bottom: float,
        contrast: float = 1.0,  # With what lies behind it, from 0 to 1. At 0 it does not show.
        in_layer: bool = False,  # It does not show, but a scan has it there.
    ) -> None:
        self.text, self.contrast, self.in_layer = text, contrast, in_layer
        self.left, self.right = left, right
        self.top, self.bottom = top, bottom
        self.size = 0.1 if bottom - top < 0.1 else bottom - top
        self.sure = True

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


class _Grid:
    """Finds the glyphs near a glyph's centre."""

    _SIDE = 8  # Points.

    def __init__(self, glyphs: Sequence[Glyph]) -> None:
        self._squares: dict[tuple[int, int], list[Glyph]] = defaultdict(list)
        for glyph in glyphs:
            x, y = glyph.centre
            self._squares[int(x // self._SIDE), int(y // self._SIDE)].append(glyph)

    def near(self, glyph: Glyph, reach: float) -> Iterator[Glyph]:
        (x, y), side, reach = glyph.centre, self._SIDE, min(reach, 200)
        for column in range(int((x - reach) // side), int((x + reach) // side) + 1):
            for row in range(int((y - reach) // side), int((y + reach) // side) + 1):
                yield from self._squares.get((column, row), ())


def with_accents(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """An accent that is drawn by itself joins the letter under it. One that stands beside letters stays."""
    if not (accents := [glyph for glyph in glyphs if glyph.text in ACCENTS]):
        return list(glyphs)
    grid, joined = _Grid([glyph for glyph in glyphs if glyph.text.isalpha()]), set()
    before = {b: a for a, b in pairwise(glyphs) if b.text in ACCENTS}
    for accent in accents:
        mark, (x, y) = ACCENTS[accent.text], accent.centre
        letters = [
            letter
            for letter in grid.near(accent, accent.size)
            if letter.left - 0.05 * letter.size <= x <= letter.right + 0.05 * letter.size
            and abs(y - letter.centre[1]) < 0.6 * letter.size
            and _accented(letter.text, mark)
        ]
        if accent.right - accent.left < 0.01 and before.get(accent) in letters:
            letters = [before[accent]]  # A combining mark has no width, and follows its letter.
        if letter := min(letters, key=lambda letter: abs(letter.centre[0] - x), default=None):
            letter.text = _accented(letter.text, mark)
            joined.add(accent)
    return [glyph for glyph in glyphs if glyph not in joined]


def _accented(letter: str, mark: str) -> str:
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + mark)
    return composed if len(composed) == 1 and letter.isalpha() else ""


def runs_of(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Glyphs that are drawn one after another along a line."""
    run: list[Glyph] = []
    for glyph in glyphs:
        if run:
            last = run[-1]
            level = abs(glyph.top - last.top) <= _SAME_LINE or _is_raised(glyph, last)
            if not (level and last.left <= glyph.left <= last.right + _WIDEST_COMB * last.size):
                yield run
                run = []
        run.append(glyph)
    if run:
        yield run


def words_of(glyphs: Sequence[Glyph]) -> Iterator[Word]:
    runs = [_Run(run) for run in runs_of(glyphs)]
    spacings = {spacing for run in runs for spacing in run.join_spaced(set())}
    for run in runs:
        if spacings:
            run.join_spaced(spacings)  # Two letters alone do not show that they are spaced.
        yield from run.words()


class _Run:
    """A run's printed glyphs, and which of them go on the word before."""

    def __init__(self, glyphs: list[Glyph]) -> None:
        self.glyphs: list[Glyph] = []
        # These three have an item for each glyph but the first.
        self.gaps: list[float] = []
        self.spaces: list[bool] = []
        self.joins: list[bool] = []
        last, space = None, False
        for glyph in glyphs:
            if glyph.text.isspace():
                space = True
                continue
            if last is not None:
                gap = (glyph.left - last.right) / last.size
                self.gaps.append(gap)
                self.spaces.append(space)
                self.joins.append(not space and gap <= _SPACE)
            self.glyphs.append(glyph)
            last, space = glyph, False

    def join_spaced(self, known: set[tuple[float, float]]) -> list[tuple[float, float]]:
        """Join spaced letters into words, and give each size and spacing that was found."""
        found: list[tuple[float, float]] = []
        for first, last in self._loose():
            glyphs, gaps = self.glyphs[first : last + 1], self.gaps[first:last]
            spacing = median_low(gaps)
            tight = [gap <= spacing + _WORD_EXCESS for gap in gaps]
            text = "".join(glyph.text for glyph in glyphs)
            typed = any(space and joins for space, joins in zip(self.spaces[first:last], tight, strict=True))
            kind = (round(glyphs[0].size), round(spacing, 2))
            if (kind in known and not typed) or _reads_as_spaced(text, spacing, typed):
                self._join(first, tight, spacing)
                found += [] if typed else [kind]
        return found

    def _loose(self) -> Iterator[tuple[int, int]]:
        """The first and last of each series of glyphs of one size that stand clear of their neighbours."""
        clear = bytes([True, *[gap > _SPACED_FROM for gap in self.gaps], True])
        if b"\1\1\1" not in clear:  # No two in a row stand alone, as on most lines.
            return
        alone = [a and b for a, b in pairwise(clear)]
        first = 0
        for at, glyph in enumerate(self.glyphs):
            after = self.glyphs[at + 1] if at + 1 < len(self.glyphs) else None
            if not (alone[at] and after and alone[at + 1] and abs(after.size - glyph.size) < 0.3):
                if at > first and not all(self.joins[first:at]):
                    yield first, at
                first = at + 1

    def _join(self, first: int, tight: list[bool], spacing: float) -> None:
        unbroken = all(tight)
        for at, joins in enumerate(tight, first):
            a, b = self.glyphs[at : at + 2]
            # Where words are no further apart than letters, only a capital shows their ends.
            self.joins[at] = joins and not (
                unbroken and self.spaces[at] and a.text.islower() and b.text.isupper()
            )
            if not self.joins[at] and self.gaps[at] < 3 * spacing + 0.65:
                a.right = max(a.right, b.left - 0.4 * a.size)  # Otherwise it would part cells.
        glyphs = self.glyphs[first : first + len(tight) + 1]
        letters = sum(glyph.text.isalpha() for glyph in glyphs)
        if all(self.joins[first : first + len(tight)]) and self.spaces[first] and letters >= _LONGEST_WORD:
            glyphs[0].sure = False

    def words(self) -> Iterator[Word]:
        ends = [at for at, joins in enumerate([*self.joins, False], 1) if not joins]
        pieces: list[list[Glyph]] = []
        for start, end in pairwise([0, *ends] if self.glyphs else []):
            piece = self.glyphs[start:end]
            if pieces and _one_amount(pieces[-1], piece, self.gaps[start - 1], self.spaces[start - 1]):
                pieces[-1] += piece
            else:
                pieces.append(piece)
        for text, glyphs in map(_spelt, pieces):
            if text:
                left, top = min(map(_LEFT, glyphs)), min(map(_TOP, glyphs))
                right, bottom = max(map(_RIGHT, glyphs)), max(map(_BOTTOM, glyphs))
                confidence = 1.0 if all(map(_SURE, glyphs)) else UNSURE
                yield Word(text, left, top, right, bottom, glyphs[0].size, confidence)


def _one_amount(first: list[Glyph], second: list[Glyph], gap: float, space: bool) -> bool:
    """Whether an amount is parted by less than a space, or from its raised cents."""
    if gap > 0.4 or not first[-1].text.isdigit():
        return False
    start, rest = ("".join(glyph.text for glyph in piece) for piece in (first, second))
    if not _WHOLE_AMOUNT.fullmatch(start):
        return False
    if _is_raised(second[0], first[-1]):
        return bool(re.fullmatch(r"[.,]?\d\d", rest))
    return not space and gap < _NARROWEST_SPACE and bool(_AMOUNT.fullmatch(start + rest))


def _reads_as_spaced(text: str, spacing: float, typed: bool) -> bool:
    """A table's single digits, the alphabet and the days of a week are not one word."""
    counted = len(text) > 2 and all(ord(b) - ord(a) == 1 for a, b in pairwise(text))
    if len(text) < (5 if typed and text.isdigit() else 4) or len(set(text)) < 2 or counted:
        return False
    return any(map(str.isalnum, text)) and (
        spacing <= _WIDEST_SPACING or bool(re.search(r"\d[/,.]\d|[a-z]{4}", text))
    )


def _is_raised(glyph: Glyph, base: Glyph) -> bool:
    return (
        glyph.size < 0.82 * base.size
        and base.top - 0.3 * base.size < glyph.top < glyph.bottom < base.bottom - 0.2 * base.size
    )


def _spelt(glyphs: list[Glyph]) -> tuple[str, list[Glyph]]:
    """A word's text. Small cents are given as superscripts, and a footnote's mark is left out."""
    end, tallest = len(glyphs), max(glyphs, key=_SIZE)
    while end > 1 and (glyphs[end - 1].text in _RAISED or glyphs[end - 1].size < 0.82 * tallest.size):
        end -= 1
    whole = clean_text("".join(map(_TEXT, glyphs)))
    if end == len(glyphs):
        return whole, glyphs
    body, small = (clean_text("".join(glyph.text for glyph in part)) for part in (glyphs[:end], glyphs[end:]))
    raised = glyphs[end].text in _RAISED or _is_raised(glyphs[end], tallest)
    if (
        small.isdecimal()
        and small.isascii()
        and _WHOLE_AMOUNT.fullmatch(body)
        and (raised or len(small) == 2)
    ):
        return body + "".join(list(_RAISED)[int(digit)] for digit in small), glyphs
    ends_a_value = re.search(r"[^\W\d]{3}[.:]?$|\d[-/.,]\d\d+%?$", body)
    if raised and ends_a_value and re.fullmatch(r"\(?(?:\d\d?|\*+|[a-e])\)?", small):
        return body, glyphs[:end]
    return whole, glyphs
