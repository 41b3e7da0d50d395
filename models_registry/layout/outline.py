"""What a person would check on a document's first page: its heading, logos, labels and edition codes.

Features say how much of a document is shared. An outline says which part is not.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import median
from typing import Self

from core.redacted import NAME_MASK, Summary
from models_registry.layout.features import GRID
from models_registry.layout.minhash import checksums
from models_registry.layout.wording import Lines, read_lines

HEADING_LINES = 24
LEADING_LINES = 4
LOGO_BAND = 130  # Points below the first line.
FILLED_SHARE = 0.2  # Of the lines in one font and size. With more masks, values are set in that type.


@dataclass(frozen=True, slots=True)
class Outline:
    """A first page's parts. A mapping to `str` gives each one's slot: its place, or an edition's kind."""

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
    rest: str | Summary
    """The summary of the other pages. It is JSON once it has been packed, since it is seldom needed."""

    @classmethod
    def of(cls, summary: Summary) -> Self:
        summary = summary.own()
        lines = read_lines(summary.lines)
        page = next((line.page for line, text in lines if text.wording), 1)
        first = [pair for pair in lines if pair[0].page == page]
        first.sort(key=lambda pair: (round(pair[0].y / 4), pair[0].x))
        worded = [pair for pair in first if not pair[1].is_date]
        # A line that is all name is known by its height alone.
        wordings = [text.wording or f"{NAME_MASK}{round(line.y / GRID)}" for line, text in worded]
        heading = worded[:HEADING_LINES]
        titles, leading = _titles(heading, median([line.size for line, _ in worded] or [0]))
        band = (heading[0][0].y if heading else 0) + LOGO_BAND
        preprinted = _preprinted(lines)
        prose = {text.wording for _, text in preprinted} | {t.wording for _, t in lines if t.is_sentence}
        later = [pair for pair in lines if pair[0].page > page]
        rest = replace(
            summary,
            lines=tuple([line for line, _ in later]),
            metadata=(),
            pictures=tuple(picture for picture in summary.pictures if picture.page > page),
        )
        return cls(
            lines={text.start: [line.x, line.size] for line, text in reversed(worded) if text.start},
            heading={
                wording: f"{round(line.x / GRID / 3)} {round(line.y / GRID)}"
                for wording, (line, _) in reversed(list(zip(wordings, heading, strict=False)))
            },
            leading=sorted(titles | leading),
            titles=sorted(titles),
            text=" ".join(["", *wordings, ""]),
            labels=sorted(_labels(first)),
            preprinted=sorted({text.start for line, text in preprinted if line.page == page}),
            prose=checksums(prose).tolist(),
            logos={
                picture.digest: " ".join(str(round(edge / GRID / 2)) for edge in picture.box[:2])
                for picture in summary.pictures
                if picture.page == page and picture.box[1] < band and not summary.scanned
            },
            editions={f"{kind} {code}": str(kind) for kind, code in summary.editions},
            later=sorted({text.start for _, text in later if text.start}),
            rest=rest if later else "",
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
        return self.rest if isinstance(self.rest, Summary) else Summary.from_json(json.loads(self.rest))


NO_OUTLINE = Outline({}, {}, [], [], "", [], [], [], {}, {}, [], "")


def _titles(heading: Lines, usual_size: float) -> tuple[set[str], set[str]]:
    """The wording of the titles, and that of the other leading lines."""
    large = [(line, text) for line, text in heading if line.size > 1.1 * usual_size and text.wording]
    large.sort(key=lambda pair: -pair[0].size)
    second = [(line, text) for line, text in heading[1:2] if not text.has_mask and ":" not in line.text]
    titles = {text.wording for _, text in heading[:1] + second + large[:2]}
    leading = {text.wording for line, text in heading[:LEADING_LINES] + large if ":" not in line.text}
    return titles - {""}, leading - {""}


def _labels(lines: Lines) -> set[str]:
    """The labels within lines, and the short lines that a masked value follows or stands under."""
    values = defaultdict(list)
    for line, text in lines:
        if text.is_value:
            values[round(line.x / GRID / 2)].append(line.y)
    found: set[str] = set()
    for (line, text), following in zip_longest(lines, lines[1:]):
        found.update(text.labels)
        if text.bare_label:
            beside = following and following[1].is_value and abs(following[0].y - line.y) < 3
            if beside or any(0 < y - line.y < 2 * line.size for y in values[round(line.x / GRID / 2)]):
                found.add(text.bare_label)
    return found


def _preprinted(lines: Lines) -> Lines:
    types = defaultdict(list)
    for line, text in lines:
        types[line.page, line.font, round(line.size)].append((line, text))
    return [
        pair
        for alike in types.values()
        if sum([text.has_mask for _, text in alike]) <= FILLED_SHARE * len(alike)
        for pair in alike
        if pair[1].wording
    ]
