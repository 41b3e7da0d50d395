"""Tell text that says nothing about its page from text that is merely short."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

from documents.reading.cleaning import UNPRINTABLE
from documents.reading.result import Line

Box = tuple[float, float, float, float]

_SYMBOL = re.compile(r"[!-/:-@\[-`{-~]")
_NUMBER = re.compile(r"""["'(\[]?[-+<>=~#]*(?:[A-Z]{0,2}\$)?[-+]?\d[\d.,:/-]*%?[-+]?["')\]]?[*.,;:]*""")
# Rules, dot leaders, tick boxes and blanks for a date.
_FILLER = re.compile(r"([-_.=*~#+|:/])\1+|[()\[\]|]")

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()

_SCAN_COVER = 0.8
_MARGIN = 0.12
STAMP_CHARACTERS = 150
_FOOTER_CHARACTERS = 800


def is_garbage(text: str, unmapped_share: float) -> bool:
    """Whether a page's uncleaned text is mostly glyph numbers passed off as characters."""
    if unmapped_share <= 0.5 and _is_mostly_plain(text):
        return False
    words = _FILLER.sub(" ", text).split()
    printed = "".join(words)
    if not printed:
        return False
    counts = Counter(printed)
    lost = sum(n for c, n in counts.items() if c == "\ufffd" or unicodedata.category(c) in UNPRINTABLE)
    if 2 * lost > len(printed):
        return True
    # Without a map PDFium gives the font's own codes, which in older files are plain ASCII.
    if unmapped_share > 0.5 and not _reads_as_ascii(words, counts):
        return True
    symbols = sum(n for c, n in counts.items() if _SYMBOL.match(c))
    return 4 * symbols > len(printed) and 2 * sum(map(len, filter(_is_symbol_soup, words))) > len(printed)


def is_stamped_scan(lines: Sequence[Line], images: Sequence[Box], width: float, height: float) -> bool:
    """Whether images fill the page and its text is no more than a stamp and notes in the margins."""
    covered = sum(
        max(0, min(right, width) - max(left, 0)) * max(0, min(bottom, height) - max(top, 0))
        for left, top, right, bottom in images
    )
    if not lines or covered < _SCAN_COVER * width * height:
        return False
    body = [line for line in lines if not in_margin(line, width, height)]
    return length(body) <= STAMP_CHARACTERS and length(lines) <= _FOOTER_CHARACTERS


def enclosing(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def length(lines: Sequence[Line]) -> int:
    return sum(len(line.text) for line in lines)


def in_margin(line: Line, width: float, height: float) -> bool:
    # Ordinary lines also start near the left edge, so that margin is the narrowest.
    return not (_MARGIN * height < line.y < (1 - _MARGIN) * height and 25 < line.x < (1 - _MARGIN) * width)


def _is_mostly_plain(text: str) -> bool:
    """Whether three quarters are ASCII letters and digits, which leaves too few for symbols or lost ones."""
    printed = text.encode("ascii", "replace").translate(None, b" \r\n")
    return 4 * len(printed.translate(None, _ALPHANUMERIC)) <= len(printed)


def _reads_as_ascii(words: list[str], counts: Counter[str]) -> bool:
    """Whether a quarter of the letters are vowels, as in real words and not in shifted glyphs."""
    outside_numbers = counts.total() - sum(len(word) for word in words if _NUMBER.fullmatch(word))
    return 4 * sum(counts[vowel] for vowel in "aeiouAEIOU") >= outside_numbers


def _is_symbol_soup(word: str) -> bool:
    """Whether a word is like `!"#$%&`, as the first glyphs of a subset font come out."""
    symbols = _SYMBOL.findall(word)
    return len(set(symbols)) >= 3 and 5 * len(symbols) >= 2 * len(word) and not _NUMBER.fullmatch(word)
