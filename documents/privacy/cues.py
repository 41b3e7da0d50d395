"""Find the places where the surrounding wording announces a person."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile

from documents.privacy.vocabulary import (
    HONORIFICS,
    IDENTIFIERS,
    LABEL_PAIRS,
    LABELS,
    PORTUGUESE_PARTICLES,
    QUALIFIERS,
    THINGS,
    TITLES,
)
from documents.privacy.words import FIXED, INITIAL, NAME, Words

CPF = re.compile(r"[\s,(|–-]{0,6}[\d*]{3}\.?[\d*]{3}\.?[\d*]{3}-?[\d*]{2}(?![\d/])")
CPF_DIGITS = 11
LONGEST_LABEL = 6
LONGEST_TABLE = 24
_CUE_WORDS = LABELS | TITLES | {second for _, second in LABEL_PAIRS}
_SKIPPED = LABELS | QUALIFIERS | PORTUGUESE_PARTICLES


class Cue(IntEnum):
    NONE = 0
    HINT = 1  # after a title, or under a row of labels
    LABEL = 2  # straight after a label
    FIELD = 3  # after a label and its colon


NO_CUE, HINT, LABEL, FIELD = Cue  # As with `Role`, plain names are quicker.


def find_cues(words: Words) -> dict[int, Cue]:
    """The strongest cue for each word that has one."""
    cues: dict[int, Cue] = {}

    def mark(index: int, cue: Cue) -> None:
        if cue > cues.get(index, NO_CUE):
            cues[index] = cue

    for index in words.find(_CUE_WORDS):
        key = words.keys[index]
        if key in LABELS or (words.key(index - 1), key) in LABEL_PAIRS:
            if words.key(index - 1) in THINGS and words.spaced(index) and key == "name":
                continue
            if value := _find_value(words, index):
                mark(*value)
            for cell in _cells_below(words, index):
                mark(cell, HINT)
        elif key in TITLES:
            after = index + 2 if words.key(index + 1) == "a" and "(" in words.gaps[index + 1] else index + 1
            gap = words.gaps[after].strip()
            if gap in ("", ".", ")", ").", ".ª", "ª", "ª.", ".ª.", "º", "º.") or ":" in gap or key == "eu":
                mark(
                    after,
                    LABEL if ":" in gap or key in HONORIFICS or (key, gap) == ("eu", ",") else HINT,
                )
    return cues


def is_identified(words: Words, end: int) -> bool:
    """Whether a personal number or the like follows the words that end before `end`."""
    gap = words.gaps[end]
    if words.key(end) in IDENTIFIERS and not gap.strip(" ,-–("):
        return True
    return len(gap) >= CPF_DIGITS and bool(CPF.match(gap))


def _find_value(words: Words, label: int) -> tuple[int, Cue] | None:
    """Pass over the rest of a label, as in "Nome completo do(a) condutor(a) 2:"."""
    ahead = range(label + 1, min(label + LONGEST_LABEL + 1, words.count))
    for index in ahead:
        word, gap = words.items[index], words.gaps[index]
        if words.ends_label(index - 1) or gap.rstrip().endswith(":"):
            return index, FIELD
        if word.key in THINGS and words.keys[label] in ("nome", "name") and "\n" not in gap:
            return None
        if "\n" in gap or (word.weight > 0.5 and not words.ends_label(index)):
            break
    for index in ahead:
        gap = words.gaps[index]
        if gap.strip() in (".", ";") and not words.items[index - 1].capitalised:
            return None
        word = words.items[index]
        if word.key not in _SKIPPED or (word.role is INITIAL and words.gaps[index + 1][:1] == "."):
            return index, LABEL
    return None


def _cells_below(words: Words, label: int) -> Iterator[int]:
    """When the label heads a column: the words of the next line, or the start of the first line of values."""
    if not words.items[label].capitalised and _runs_on(words, label):
        return
    lines = 0
    for index in range(label + 1, min(label + LONGEST_TABLE, words.count)):
        word, gap = words.items[index], words.gaps[index]
        lines += "\n" in gap
        if lines == 1 or (lines and "\n" in gap):
            yield index
        if lines != 1 and (word.role is NAME or word.key in ("que", "that") or gap.strip() in (":", ",")):
            return
        if lines == 1 and word.weight > 1:
            yield from takewhile(
                lambda at: "\n" not in words.gaps[at],
                range(index + 1, min(index + LONGEST_TABLE, words.count)),
            )
            return


def _runs_on(words: Words, index: int) -> bool:
    return index > 0 and words.spaced(index) and words.items[index - 1].role is not FIXED
