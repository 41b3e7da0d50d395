"""What the default matcher sees of a document: six kinds of feature, none of them from the metadata."""

import zlib
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain, pairwise

import numpy as np

from core.redacted import NAME_MASK, RedactedLine, Summary
from models_registry.layout.minhash import Hashes, distinct, shingles
from models_registry.layout.wording import read_lines
from models_registry.layout.wording import words_of as words_of

MOST_WORDS = 900
GRID = 6  # Points.
CHANNEL_SHIFT = 29  # A feature's top three bits name its channel.
SCAN_MARK = "scanned"  # A scan's only picture, by which its signature is told from the others.

Worded = list[tuple[RedactedLine, tuple[str, ...]]]


class Channel(IntEnum):
    WORDING = 0
    LETTERHEAD = 1
    TITLE = 2
    PLACES = 3
    TYPE = 4
    PICTURES = 5


_PREFIXES = np.array([channel << CHANNEL_SHIFT for channel in Channel], np.uint32)

SCAN_CHANNELS = [Channel.WORDING, Channel.LETTERHEAD, Channel.TITLE]
"""What a scan can be expected to share with its original."""


def line_words(line: RedactedLine) -> Sequence[str]:
    return read_lines([line])[0][1].words


def describe(summary: Summary) -> dict[Channel, set[str]]:
    lines = [(line, text.words) for line, text in read_lines(summary.own().lines) if text.words]
    page = lines[0][0].page if lines else 1
    downwards = sorted(
        (pair for pair in lines if pair[0].page == page), key=lambda pair: (round(pair[0].y / 4), pair[0].x)
    )
    upper = downwards[: max(12, len(downwards) // 3)]
    return {
        Channel.WORDING: _wording(lines),
        Channel.LETTERHEAD: _openings(downwards[:2]),
        Channel.TITLE: _openings(sorted(upper, key=lambda pair: -round(pair[0].size))[:2]),
        Channel.PLACES: _places(downwards),
        Channel.TYPE: set() if summary.scanned else _type(downwards),
        Channel.PICTURES: {SCAN_MARK} if summary.scanned else _pictures(summary, page),
    }


def hashed(described: dict[Channel, set[str]]) -> list[Hashes]:
    """Each channel's sorted hashes. Having no feature of a kind, such as no picture, is itself a feature."""
    kinds = [described[channel] or {""} for channel in Channel]
    sums = np.fromiter(map(zlib.crc32, map(str.encode, chain.from_iterable(kinds))), np.uint32)
    features = distinct(sums >> np.uint32(3) | _PREFIXES.repeat([len(kind) for kind in kinds]))
    edges = [*features.searchsorted(_PREFIXES).tolist(), len(features)]
    return [features[start:end] for start, end in pairwise(edges)]


def _wording(lines: Worded) -> set[str]:
    """Words and pairs of words. A pair never spans lines, whose order depends on the PDF's maker."""
    features: set[str] = set()
    count = 0
    for _, words in lines:
        features.update(words, map(" ".join, pairwise(words)))
        count += len(words)
        if count > MOST_WORDS:
            break
    return features


def _openings(lines: Worded) -> set[str]:
    return {pair for _, words in lines for pair in shingles(words[:10], 2)}


def _places(downwards: Worded) -> set[str]:
    """Where lines begin. Heights count only near the top, since rows of any number push the rest down."""
    features = set()
    for order, (line, words) in enumerate(downwards):
        if NAME_MASK not in line.text:  # A name's length moves a centred line.
            features.add(place := f"{words[0]} {round(line.x / GRID)}")
            if order < 20:
                features.add(f"{place} {round(line.y / GRID)}")
    return features


def _type(downwards: Worded) -> set[str]:
    printed = [(line, words) for line, words in downwards if not line.text.startswith(NAME_MASK)]
    features = {f"{words[0]} {round(line.size)}" for line, words in printed}
    for font, size in {(line.font, line.size) for line, _ in printed}:
        family = "".join(filter(str.isalpha, font.lower()))[:5]
        features.add(f"{family} {round(size)}")
    return features


def _pictures(summary: Summary, page: int) -> set[str]:
    """Each picture's digest, size and place. The last two outlast another program's saving the file."""
    features = set()
    for picture in summary.pictures:
        if picture.page == page:
            box = " ".join(str(round(edge / GRID)) for edge in picture.box)
            features.update([picture.digest, f"{picture.width}x{picture.height}", box])
    return features
