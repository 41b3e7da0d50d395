"""What several OCR readings of a page agree on. The readings are in Portuguese and English by turns."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from core.text import aligned_key
from documents.reading.quality import Box, enclosing

_STRIP = 40  # Pixels: words are compared only with those in the same strips of the page.
_CONFIDENT, _NOISE_BELOW = 75, 50  # Of Tesseract's confidence, 0 to 100.
# No reader can tell these letters from 0 and 1 inside a code.
_LOOKALIKE = re.compile(r"\d[A-Z]*[OI]|[OI][A-Z]*\d|\d[lo]\d")
_RULE_ENDS = "|¦_‘’“”"


class Seen(NamedTuple):
    """A word of one reading, with its box in pixels."""

    text: str
    box: Box
    confidence: float


class Settled(NamedTuple):
    text: str
    box: Box
    sure: bool


Place = list[list[Seen]]  # What each reading has at one place of the page, from left to right.


def disputed(readings: Sequence[list[Seen]]) -> list[Box]:
    """Where the first two readings differ, with the neighbouring words that help to read it."""
    places = _places(readings)
    boxes = [_around(max(place, key=_confidence)) for place in places]
    pieces: list[Box] = []
    for place, box in zip(places, boxes, strict=True):
        if not _agree(place):
            near = [other for other in boxes if _beside(box, other)]
            joined = [piece for piece in pieces if _overlap(piece, box)]
            pieces = [piece for piece in pieces if piece not in joined]
            pieces.append(enclosing([box, *near, *joined]))
    return pieces


def settle(readings: Sequence[list[Seen]]) -> list[Settled]:
    """The likeliest words. They are sure only where readings agree and none has a strong rival."""
    settled = []
    for place in _places(readings):
        words, sure = _vote(place)
        noise = _confidence(words) < _NOISE_BELOW and not re.search(r"\d", _text(words))
        if sure or not noise or sum(map(bool, place)) > 2:
            settled += [Settled(w.text, w.box, sure and not _LOOKALIKE.search(w.text)) for w in words]
    return settled


def _agree(place: Place) -> bool:
    first, second = place[:2]
    if not first or _key(first) != _key(second) or max(map(_confidence, (first, second))) < _CONFIDENT:
        return False
    # The English model knows few accents, so it cannot vouch for one.
    return _text(first) == _text(second) or (not _text(first).isascii() and _confidence(first) > 85)


def _vote(place: Place) -> tuple[list[Seen], bool]:
    if _agree(place):
        return _best_cut([words for words in place if _text(words) == _text(place[0])]), True
    portuguese = place[::2]
    if len(portuguese) > 1 and _text(portuguese[0]) == (text := _text(portuguese[1])):
        accented = not text.isascii() and not re.search(r"\d", text)
        if accented and max(map(_confidence, portuguese)) >= _CONFIDENT:
            return _best_cut(portuguese), True
    votes = Counter(_text(words) for words in place if words)
    best = max(filter(None, place), key=lambda words: (votes[_text(words)], _confidence(words)))
    alike = [words for words in place if _text(words) == _text(best)]
    rivals = [words for words in place if words and _text(words) != _text(best)]
    strong = [words for words in rivals if _confidence(words) >= min(max(map(_confidence, alike)) - 10, 80)]
    sure = len(alike) > 2 or (len(alike) == 2 and not strong)
    return _best_cut(alike), sure and max(map(_confidence, alike)) >= _NOISE_BELOW


def _best_cut(alike: list[list[Seen]]) -> list[Seen]:
    """Of readings that differ only in spaces, the one with most words whose gaps are as wide as spaces."""

    def spaced(words: list[Seen]) -> bool:
        _left, top, _right, bottom = _around(words)
        return all(
            b.box[0] - a.box[2] > (0.45 if (a.text[-1] + b.text[0]).isdigit() else 0.27) * (bottom - top)
            for a, b in pairwise(words)
        )

    return max(alike, key=lambda words: len(words) if spaced(words) else -len(words))


def _places(readings: Sequence[list[Seen]]) -> list[Place]:
    """Group the words of different readings that overlap."""
    words = [
        (number, word._replace(text=text))
        for number, reading in enumerate(readings)
        for word in reading
        if (text := word.text.strip(_RULE_ENDS).replace("—", "-").replace("–", "-"))
    ]
    strips = defaultdict(list)
    for at, (_number, word) in enumerate(words):
        for strip in range(int(word.box[1] // _STRIP), int(word.box[3] // _STRIP) + 1):
            strips[strip].append(at)
    pairs = {
        (a, b)
        for strip in strips.values()
        for a in strip
        for b in strip
        if words[a][0] != words[b][0] and _overlap(words[a][1].box, words[b][1].box)
    }
    # A poor reading may take two rows for one, and would tie them together.
    dropped = {a for a, b in pairs if _sprawls(words[a][1], words[b][1])}
    groups = {at: {at} for at in range(len(words)) if at not in dropped}
    for a, b in pairs:
        if a in groups and b in groups and groups[a] is not groups[b]:
            groups[a] |= groups[b]
            groups.update(dict.fromkeys(groups[b], groups[a]))
    ordered = (
        sorted((words[at] for at in group), key=lambda pair: pair[1].box)
        for first, group in groups.items()
        if first == min(group)
    )
    return [[[w for n, w in group if n == number] for number in range(len(readings))] for group in ordered]


def _sprawls(word: Seen, other: Seen) -> bool:
    taller = word.box[3] - word.box[1] > 1.8 * (other.box[3] - other.box[1])
    return taller and word.confidence < _CONFIDENT <= other.confidence and other.text[-1].isalnum()


def _overlap(one: Box, other: Box) -> bool:
    return all(
        min(one[i + 2], other[i + 2]) - max(one[i], other[i])
        > 0.5 * min(one[i + 2] - one[i], other[i + 2] - other[i])
        for i in (0, 1)
    )


def _beside(box: Box, other: Box) -> bool:
    """Whether the other is the next word of the same line."""
    height, other_height = box[3] - box[1], other[3] - other[1]
    if not other[1] < (box[1] + box[3]) / 2 < other[3] or other_height > max(1.6 * height, _STRIP):
        return False
    return max(other[0] - box[2], box[0] - other[2]) < other_height


def _text(words: list[Seen]) -> str:
    return "".join(word.text for word in words)


def _key(words: list[Seen]) -> str:
    return aligned_key(_text(words))


def _confidence(words: list[Seen]) -> float:
    return min((word.confidence for word in words), default=-1)


def _around(words: list[Seen]) -> Box:
    return enclosing([word.box for word in words])
