"""What a person would check on a document's first page: its heading, logos, labels and edition codes.

Features say how much of a document is shared. An outline says which part is not.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median
from typing import Self

from core.redacted import DIGIT_MASK, NAME_MASK, RedactedLine, Summary
from models_registry.layout.features import GRID, line_words, words_of
from models_registry.layout.minhash import checksums

HEADING_LINES = 24
LEADING_LINES = 4
LOGO_BAND = 130  # Points below the first line.
LABEL_WORDS = 5
SENTENCE_WORDS = 8
FILLED_SHARE = 0.2  # Of the lines in one font and size. With more masks, values are set in that type.
OUTLINES_KEPT = 256  # About 40 KB each.

_NUMBER = re.compile(rf"{DIGIT_MASK}[{DIGIT_MASK}.,:/-]*")
_BEFORE_COLON = re.compile(rf"([^:{DIGIT_MASK}{NAME_MASK}]{{1,80}}):")
_DATE_WORDS = frozenset(
    words_of(
        "de of janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro "
        "january february march april may june july august september october november december"
    )
)
_MASK = re.compile(f"[{DIGIT_MASK}{NAME_MASK}]")


@dataclass(frozen=True, slots=True)
class Outline:
    """A mapping to `str` gives each thing's slot: its place on the page, or an edition code's kind."""

    lines: dict[str, list[float]]
    """The left edge and the size of each line, by its first words."""
    heading: dict[str, str]
    """The highest lines. Of two with the same words, the higher counts."""
    leading: list[str]
    """Those of `heading` that come first or are large, and are no label with its value."""
    titles: list[str]
    """Of these, the two highest and the two largest."""
    text: str
    """The whole page as running words, between spaces."""
    labels: list[str]
    preprinted: list[str]
    """The first words of the lines in a type that values are not set in."""
    prose: list[int]
    """Checksums of the sentences and the preprinted lines of all pages."""
    logos: dict[str, str]
    editions: dict[str, str]
    later: list[str]
    """The first words of each line of the other pages."""
    rest: str
    """The summary of the other pages, as JSON."""

    @classmethod
    def of(cls, summary: Summary) -> Self:
        summary = summary.own()
        page = next((line.page for line in summary.lines if line_words(line)), 1)
        first = sorted(
            (line for line in summary.lines if line.page == page),
            key=lambda line: (round(line.y / 4), line.x),
        )
        worded = [ln for ln in first if not _DATE_WORDS.issuperset(line_words(ln)) or NAME_MASK in ln.text]
        heading = worded[:HEADING_LINES]
        usual = median(line.size for line in worded) if worded else 0
        large = [line for line in heading if line.size > 1.1 * usual and line_words(line)]
        large.sort(key=lambda line: -line.size)
        second = [line for line in heading[1:2] if not _MASK.search(line.text) and ":" not in line.text]
        titles = {_wording(line) for line in heading[:1] + second + large[:2] if line_words(line)}
        leading = [ln for ln in heading[:LEADING_LINES] + large if line_words(ln) and ":" not in ln.text]
        band = (heading[0].y if heading else 0) + LOGO_BAND
        preprinted = _preprinted(summary.lines)
        prose = [*preprinted, *filter(_is_sentence, summary.lines)]
        rest = replace(
            summary,
            lines=tuple(line for line in summary.lines if line.page > page),
            metadata=(),
            pictures=tuple(picture for picture in summary.pictures if picture.page > page),
        )
        return cls(
            lines={_start(ln): [ln.x, ln.size] for ln in reversed(worded) if line_words(ln)},
            heading={_wording(ln): f"{round(ln.x / GRID / 3)} {round(ln.y / GRID)}" for ln in heading[::-1]},
            leading=sorted(titles.union(map(_wording, leading))),
            titles=sorted(titles),
            text=" ".join(["", *map(_wording, worded), ""]),
            labels=sorted(_labels(first)),
            preprinted=sorted({_start(line) for line in preprinted if line.page == page}),
            prose=checksums(map(_wording, prose)).tolist(),
            logos={
                picture.digest: " ".join(str(round(edge / GRID / 2)) for edge in picture.box[:2])
                for picture in summary.pictures
                if picture.page == page and picture.box[1] < band and not summary.scanned
            },
            editions={f"{kind} {code}": str(kind) for kind, code in summary.editions},
            later=sorted({_start(line) for line in rest.lines if line_words(line)}),
            rest=json.dumps(rest.to_json(), ensure_ascii=False) if rest.lines else "",
        )

    @property
    def identity(self) -> str:
        """What may tell two documents apart though their features are the same."""
        return "|".join([*sorted(self.editions), *self.later])

    @property
    def fixtures(self) -> set[str | int]:
        """All that is unlikely to be a value."""
        return {*self.titles, *self.labels, *self.prose, *self.logos, *self.editions}

    def without_first_page(self) -> Summary:
        return Summary.from_json(json.loads(self.rest))

    def pack(self) -> bytes:
        return zlib.compress(json.dumps([getattr(self, name) for name in self.__slots__]).encode(), 1)


NO_OUTLINE = Outline({}, {}, [], [], "", [], [], [], {}, {}, [], "")


@lru_cache(maxsize=OUTLINES_KEPT)
def unpack(packed: bytes) -> Outline:
    """The outline that `Outline.pack` wrote. Callers share it, and must not change it."""
    return Outline(*json.loads(zlib.decompress(packed)))


def _start(line: RedactedLine) -> str:
    return " ".join(line_words(line)[:3])


def _wording(line: RedactedLine) -> str:
    """A line that is all name is known by its height alone."""
    return " ".join(line_words(line)) or f"{NAME_MASK}{round(line.y / GRID)}"


def _labels(lines: list[RedactedLine]) -> set[str]:
    """The last words before a colon, or of a short line that a masked value follows or stands under."""
    values = defaultdict(list)
    for line in lines:
        if _is_value(line):
            values[round(line.x / GRID / 2)].append(line.y)
    found: list[list[str]] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if not (words := line_words(line)):
            continue
        text = _NUMBER.sub(DIGIT_MASK, line.text)
        if ":" in text:
            found += map(words_of, _BEFORE_COLON.findall(text))
        elif len(words) <= LABEL_WORDS:
            before, *after = _MASK.split(text)
            beside = following and abs(following.y - line.y) < 3 and _is_value(following)
            if after:
                found += [words_of(before)] if len(after) == 1 else []  # More make it a table's row.
            elif beside or any(0 < y - line.y < 2 * line.size for y in values[round(line.x / GRID / 2)]):
                found.append(list(words))
    return {" ".join(words[-2:]) for words in found if words}


def _preprinted(lines: Sequence[RedactedLine]) -> list[RedactedLine]:
    types = defaultdict(list)
    for line in lines:
        types[line.page, line.font, round(line.size)].append(line)
    return [
        line
        for alike in types.values()
        if sum(bool(_MASK.search(line.text)) for line in alike) <= FILLED_SHARE * len(alike)
        for line in alike
        if line_words(line)
    ]


def _is_sentence(line: RedactedLine) -> bool:
    """Systems print values in capitals, and rows with several numbers."""
    is_long = len(line_words(line)) >= SENTENCE_WORDS
    return is_long and not line.text.isupper() and len(_NUMBER.findall(line.text)) < 2


def _is_value(line: RedactedLine) -> bool:
    return sum(map(len, line_words(line))) <= 3 and bool(_MASK.search(line.text))
