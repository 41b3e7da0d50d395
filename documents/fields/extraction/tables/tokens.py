"""Turn pages into strips of tokens: words, with what each is spelt like and the gap before it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from documents.fields.extraction.amounts import CURRENCY, MONEY, NUMBER
from documents.fields.extraction.dates import DATE
from documents.fields.extraction.layout import Box, Layout, Line, Page, Span
from documents.fields.extraction.wording import is_filler

VALUES = ("date", "amount")
WIDE = 0.45
"""A gap that exceeds a space by this share of the font's size probably parts two cells."""

NARROW = 0.2
"""One that exceeds it by this much may, as it does between headings."""

_LEADER = re.compile(r"[._=*-]{4,}|(?:\. ){3,}\.?|[|¦│]")
# Cells that touch are printed as one word.
_SEAM = re.compile(
    r"(?<=[A-Za-z)])(?=\d\d/\d\d/\d\d|R\$)|(?<=\d\d/\d\d/\d{4})(?=[^\W_])"
    r"|(?<=[A-Za-z]{2})(?=\d[\d.]{0,14},\d\d\b)|(?<=[A-Za-z]{3})(?=[A-Z][a-z]{2})"
)
_SIGN = re.compile(CURRENCY)
_SPACE = 0.3  # Of the font's size, where a page has too few spaces to tell.


class Token(NamedTuple):
    span: Span
    text: str  # Folded.
    left: float
    right: float
    gap: float  # What the gap before it exceeds a space by, as a share of the font's size.
    kind: str  # "date" or "amount" if it is part of one, else "".
    continues: bool  # It belongs to the same date or amount as the token before.


@dataclass(eq=False)
class Strip:
    """A line of a page."""

    line: Line
    tokens: list[Token]
    y: float
    size: float
    wobble: float = 0.0  # How far its words usually are from its height, as on a scan.

    @property
    def page(self) -> int:
        return self.line.page

    @property
    def is_prose(self) -> bool:
        lower = sum(token.span.text.islower() for token in self.tokens)
        return lower > 8 and sum(token.gap > WIDE for token in self.tokens) < 3

    def levelled(self, box: Sequence[float]) -> Box:
        """A box that was dragged on the displayed page, from any corner, in this line's own terms."""
        (left, right), (top, bottom) = sorted((box[0], box[2])), sorted((box[1], box[3]))
        return self.line.turn.levelled((left, top, right, bottom))

    def groups(self, wide: float = WIDE) -> list[list[Token]]:
        """The tokens, parted at wide gaps."""
        groups: list[list[Token]] = []
        for token in self.tokens:
            if not groups or (token.gap > wide and not token.continues):
                groups.append([])
            groups[-1].append(token)
        return groups

    def cells(self) -> list[list[Token]]:
        """The tokens, parted wherever a cell may end: at any gap wider than a space, and between values."""
        cells: list[list[Token]] = []
        for token in self.tokens:
            if not cells or (
                not token.continues and (token.gap > NARROW or (token.kind and cells[-1][-1].kind))
            ):
                cells.append([])
            cells[-1].append(token)
        return cells


def read_strips(pages: Mapping[int, Page]) -> dict[int, list[Strip]]:
    """Each page's lines from the top. Text up the margin, rules and leaders are left out."""
    strips = {}
    for number in sorted(pages):
        lines = [line for line in Layout({number: pages[number]}).lines if line.words and not _turned(line)]
        space = _space_width(lines)
        found = (_strip(line, space) for line in lines)
        strips[number] = sorted((strip for strip in found if strip.tokens), key=lambda strip: strip.y)
    return strips


def span_of(tokens: Sequence[Token]) -> Span:
    return Span(tokens[0].span.line, tokens[0].span.start, tokens[-1].span.end)


def text_of(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens)


def is_note(tokens: Sequence[Token]) -> bool:
    """Whether a text opens with a label, as in "Obs.: ..."."""
    return tokens[0].span.text[0].isupper() and any(token.text.endswith(":") for token in tokens[:3])


@lru_cache(maxsize=4096)
def kind_of(folded: str) -> str:
    """What a text is: "date", "amount", "code" (mostly digits), "text", or "" for a dash or nothing."""
    if is_filler(folded):
        return ""
    if DATE.fullmatch(folded):
        return "date"
    if MONEY.fullmatch(folded) or NUMBER.fullmatch(folded.strip("()")):
        return "amount"
    digits, letters = sum(map(str.isdigit, folded)), sum(map(str.isalpha, folded))
    return "code" if digits and (2 * digits >= letters or " " not in folded) else "text"


def _turned(line: Line) -> bool:
    word = line.words[0]
    return line.text == word.text and len(word.text) > 1 and word.bottom - word.top > 1.8 * word.size


def _space_width(lines: Sequence[Line]) -> float:
    """The width of a space, as a share of the font's size. A typewriter's is as wide as any letter."""
    gaps: list[float] = []
    letters: list[float] = []
    for line in lines:
        for match in re.finditer(r"(?<=[a-z]) (?=[a-z])|(?<![^ \t])[a-z]", line.folded):
            at = match.start()
            width = (line.across(at, 1) - line.across(at, 0)) / max(line.words[at].size, 1)
            (gaps if match[0] == " " else letters).append(width)
    if len(letters) > 2 and max(letters) - min(letters) < 0.02:
        return letters[0]
    return max(sorted(gaps)[len(gaps) // 3], 0.2) if len(gaps) > 2 else _SPACE


def _strip(line: Line, space: float) -> Strip:
    text = _LEADER.sub(lambda match: "\t" * len(match[0]), line.folded)
    if not (spans := list(_words(line, text))):
        return Strip(line, [], 0, 1)
    size = median(span.size for span in spans)
    spans = [span for span in spans if span.size < 2.2 * size]  # Larger letters are a watermark's.
    values = _values(text, spans)
    tokens: list[Token] = []
    for at, span in enumerate(spans):
        left, word = span.left, text[span.start : span.end]
        gap = (left - tokens[-1].right) / size - space if tokens else 9.0
        before = tokens[-1].text if tokens else ""
        kind, continues = values.get(at, ("", False))
        # A dollar sign leads its amount, however close it stands to the one before.
        continues &= not word.endswith("$") and (gap < NARROW or bool(_SIGN.fullmatch(word)))
        if kind == "amount" and "-" in (word, before):
            # Only its place tells a minus sign from the dash of an empty cell.
            kind, continues = "" if word == "-" else kind, False
        elif kind == "amount" and _SIGN.fullmatch(before) and not tokens[-1].continues:
            # Accountants set the currency sign at the far side of the cell.
            tokens[-1], continues = tokens[-1]._replace(kind=kind), True
        tokens.append(Token(span, word, left, span.right, gap, kind, continues))
    middles = [span.middle for span in spans]
    y = median(middles)
    return Strip(line, tokens, y, size, median(abs(middle - y) for middle in middles))


def _words(line: Line, text: str) -> Iterator[Span]:
    for match in re.finditer(r"\S+", text):
        seams = _SEAM.finditer(line.text[match.start() : match.end()]) if len(match[0]) > 6 else ()
        cuts = [match.start(), *(match.start() + seam.start() for seam in seams), match.end()]
        yield from (Span(line, start, end) for start, end in pairwise(cuts))


def _values(text: str, spans: Sequence[Span]) -> dict[int, tuple[str, bool]]:
    """The kind of each word that is part of a value, and whether it is a later part."""
    words = [text[span.start : span.end] for span in spans]
    values = {at: (kind, False) for at, word in enumerate(words) if (kind := kind_of(word)) in VALUES}
    starts = {span.start: at for at, span in enumerate(spans)}
    ends = {span.end: at for at, span in enumerate(spans)}
    for kind, pattern in (("amount", MONEY), ("date", DATE)) if any(map(str.isdigit, text)) else ():
        for match in pattern.finditer(text):
            if match.start() in starts and match.end() in ends:
                first, last = starts[match.start()], ends[match.end()]
                values |= {at: (kind, at > first) for at in range(first, last + 1)}
    return values
