"""What a line's text says by itself. It is remembered, since a template's lines recur."""

import re
from collections.abc import Iterable
from functools import lru_cache

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedLine
from core.text import fold

LABEL_WORDS = 5
SENTENCE_WORDS = 8
LINES_KEPT, LONGEST_KEPT = 8192, 200

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d_]{2,}")
_NUMBER = re.compile(rf"{DIGIT_MASK}[{DIGIT_MASK}.,:/-]*")
_BEFORE_COLON = re.compile(rf"([^:{DIGIT_MASK}{NAME_MASK}]{{1,80}}):")
_MASK = re.compile(f"[{DIGIT_MASK}{NAME_MASK}]")


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


_DATE_WORDS = frozenset(
    words_of(
        "de of janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro "
        "january february march april may june july august september october november december"
    )
)


class LineText:
    """A line's words and traits. All the lines with this text share it, so it is never changed."""

    __slots__ = (
        "bare_label",
        "has_mask",
        "is_date",
        "is_sentence",
        "is_value",
        "labels",
        "start",
        "wording",
        "words",
    )

    def __init__(self, text: str) -> None:
        self.words = words = tuple(words_of(text))
        self.wording = " ".join(words)
        self.start = " ".join(words[:3])
        self.has_mask = DIGIT_MASK in text or NAME_MASK in text
        self.is_value = self.has_mask and sum(map(len, words)) <= 3
        self.is_date = NAME_MASK not in text and _DATE_WORDS.issuperset(words)
        """It has no name, and no words but a date's."""
        text, numbers = _NUMBER.subn(DIGIT_MASK, text) if self.has_mask else (text, 0)
        # Systems print values in capitals, and rows with several numbers.
        self.is_sentence = len(words) >= SENTENCE_WORDS and numbers < 2 and not text.isupper()
        self.labels = _labels(text, len(words)) if words else ()
        is_bare = len(words) <= LABEL_WORDS and not self.has_mask and ":" not in text
        self.bare_label = " ".join(words[-2:]) if is_bare else ""
        """Its label, should a value stand beside or under it."""


Lines = list[tuple[RedactedLine, LineText]]

_remembered = lru_cache(maxsize=LINES_KEPT)(LineText)


def read_lines(lines: Iterable[RedactedLine]) -> Lines:
    return [
        (line, (_remembered if len(line.text) <= LONGEST_KEPT else LineText)(line.text)) for line in lines
    ]


def _labels(text: str, words: int) -> tuple[str, ...]:
    """The last words before each colon, or before the one masked value of a short line."""
    if ":" in text:
        before = _BEFORE_COLON.findall(text)
    elif words <= LABEL_WORDS and len(parts := _MASK.split(text)) == 2:  # More make it a table's row.
        before = parts[:1]
    else:
        return ()
    return tuple(" ".join(label[-2:]) for label in map(words_of, before) if label)
