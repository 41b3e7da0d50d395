"""Make extracted text safe to store, and the same whichever way it was typeset."""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from statistics import median_low

HYPHEN_MARK = "\ufffe"
"""What PDFium puts in place of a hyphen and the line break after it."""

UNPRINTABLE = frozenset({"Cc", "Cf", "Cs", "Co", "Cn"})

# NFKC would turn the ordinals into letters, and the accent of "D´Ávila" into a space.
_NORMALISED = re.compile("[^ºª´]+")
_BROKEN_WORD = re.compile(f"(?<=(.)){HYPHEN_MARK}(?=(.?))")
_SPACED_LETTERS = re.compile(r"(?<!\S)[^\W\d_](?: +[^\W\d_](?![^\s:,.;])){3,}")
_LONE_CHARACTERS = re.compile(r" \S +\S ")
_WIDEST_LETTER_GAP = 0.8
_WORD_GAP_EXCESS = 0.17


def clean_text(text: str) -> str:
    """Return one line of printable text, with ligatures expanded and single spaces."""
    if not text.isprintable() or "\ufffd" in text:
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
        text = "".join(filter(_is_kept, _BROKEN_WORD.sub(_mend_word, text)))
    if not text.isascii() and not unicodedata.is_normalized("NFKC", text):
        text = _NORMALISED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(text.split())


def may_be_spaced(text: str) -> bool:
    """Whether `join_spaced_letters` could change the text. This is much quicker to find out."""
    return bool(_LONE_CHARACTERS.search(text))


def join_spaced_letters(line: str, gap: Callable[[int, int], float]) -> str:
    """Turn "A P Ó L I C E" into "APÓLICE". `gap` gives the room between two indexes, in ems.

    The text alone does not show where the words end, nor whether the letters head a table's columns.
    """

    def join(match: re.Match[str]) -> str:
        indexes = [index for index in range(*match.span()) if line[index] != " "]
        letters = [line[index] for index in indexes]
        alphabet = all(ord(b) - ord(a) == 1 for a, b in pairwise(letters))
        if alphabet or len(set(letters)) < 3 or letters[0].lower() == letters[0].upper():
            return match[0]
        gaps = [gap(*pair) for pair in pairwise(indexes)]
        widest = min(median_low(gaps) + _WORD_GAP_EXCESS, _WIDEST_LETTER_GAP)
        rest = zip(gaps, letters[1:], strict=True)
        return letters[0] + "".join(letter if room <= widest else f" {letter}" for room, letter in rest)

    return _SPACED_LETTERS.sub(join, line)


def _is_kept(character: str) -> bool:
    return character.isspace() or (
        unicodedata.category(character) not in UNPRINTABLE and character != "\ufffd"
    )


def _mend_word(match: re.Match[str]) -> str:
    """Drop the hyphen of "segu-rado" and "SEGU-RADO"; keep that of "Ana-Maria" and "A-4"."""
    before, after = match.groups()
    return "" if after.islower() or (before.isupper() and after.isupper()) else "-"
