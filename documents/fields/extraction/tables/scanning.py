"""Walk through a document and keep the lines that are rows of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from documents.fields.extraction.tables.blocks import (
    Block,
    Header,
    HeaderFinder,
    continue_blocks,
    fit_blocks,
    lay_bare,
)
from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headings import holds_values, likeness, words_of
from documents.fields.extraction.tables.records import gather
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.selecting import Selector
from documents.fields.extraction.tables.tokens import Strip, Token, text_of

_PAGE_NUMBER = re.compile(r"\b(?:pag(?:ina|e)?|folha|fl|seite)\W{0,3}\d|\bcontinua|\bcontinued\b")


@dataclass(frozen=True)
class Record:
    """A row, with the headings and the block that it was found under."""

    entry: Entry
    header: Header | None = None
    part: int = 0  # Counts the stretches of rows under one header on one page.
    block: int = 0
    shape: Block | None = None

    @property
    def strips(self) -> list[Strip]:
        return self.entry.strips

    def lines(self) -> dict[str, list[list[Token]]]:
        """The lines of each cell, for the columns that the page has."""
        entry, tiers = self.entry, self.shape.tiers if self.shape else []
        tiered = {lane.name: entry.others.get(lane.name, []) for _, lanes in tiers for lane in lanes}
        return tiered | {lane.name: entry.lines(n) for n, lane in enumerate(entry.lanes)}


@dataclass
class Scan:
    records: list[Record] = field(default_factory=list)
    doubtful: bool = False
    others: list[list[Token]] = field(default_factory=list)  # The headings of tables that resemble this one.


def scan(rule: TableRule, pages: Mapping[int, list[Strip]]) -> Scan:
    found = Scan()
    headers = _own_headers(rule, pages, found)
    headless = not any(headers.values())
    # Without its headings, a table can only be where it was taught.
    blocks = lay_bare(rule) if headless else []
    found.doubtful |= headless and bool(rule["headings"])
    furniture = _furniture(pages)
    selectors: dict[int, Selector] = defaultdict(lambda: Selector(rule, furniture))
    header, parts = None, count()
    for number, strips in pages.items():
        for opening, lines in _stretches(strips, headers[number]):
            if opening:
                header, blocks = opening, [] if _has_other_title(rule, opening) else opening.blocks
            if not blocks:
                continue
            part, before = next(parts), len(found.records)
            ceiling = strips[opening.band.stop - 1].y if opening else None
            if opening or (headless and not found.records):
                fitted = fit_blocks(lines, blocks, anywhere=headless and not rule["headings"])
            else:
                fitted = continue_blocks(lines, blocks)
            for n, (block, entries) in enumerate(fitted):
                entries = [entry for entry in entries if not _is_page_number(entry, furniture)]
                entries = gather(entries, block.tiers, ceiling, rule["rises"])
                rows = selectors[n].select(entries, bool(opening), headless)
                found.records += [Record(row, header, part, n, block) for row in rows]
            if len(found.records) > before:
                blocks = [block for block, _ in fitted]
                found.doubtful |= bool(header and not header.sure)
            elif not headers[number] and (found.records or not headless):
                blocks = []  # A page without rows ends the table, until its headings come again.
    found.doubtful |= any(selector.doubtful for selector in selectors.values())
    found.others += [tokens for selector in selectors.values() for tokens in selector.others]
    return found


def _own_headers(rule: TableRule, pages: Mapping[int, list[Strip]], found: Scan) -> dict[int, list[Header]]:
    """The table's headers on each page. Where some match well, those that match worse are other tables'."""
    finder = HeaderFinder(rule)
    headers = {number: finder.on_page(strips) if finder.known else [] for number, strips in pages.items()}
    every = [header for page in headers.values() for header in page]
    best = max((header.score for header in every), default=0)
    own = [
        header
        for header in every
        if header.score > best - 0.08 or (header.sure and header.score > best - 0.25)
    ]
    kept = set(map(id, own))
    found.others += [header.tokens for header in every if id(header) not in kept]
    found.doubtful = any(header.score > 0.7 for header in every if id(header) not in kept)
    return {number: [header for header in page if id(header) in kept] for number, page in headers.items()}


def _has_other_title(rule: TableRule, header: Header) -> bool:
    return any(likeness(words_of(header.title), title) > 0.9 for title in rule["titles"])


def _stretches(strips: list[Strip], headers: Sequence[Header]) -> Iterator[tuple[Header | None, list[Strip]]]:
    """The lines above the page's first header, and those under each."""
    starts = [*(header.band.start for header in headers), len(strips)]
    yield None, strips[: starts[0]]
    for header, end in zip(headers, starts[1:], strict=True):
        yield header, strips[header.band.stop : end]


def _furniture(pages: Mapping[int, list[Strip]]) -> set[Strip]:
    """Running heads and feet: lines near a page's top or bottom that another page has at the same height."""
    places = defaultdict(list)
    for strips in pages.values():
        for strip in {*strips[:10], *strips[-5:]}:
            text = text_of(strip.tokens)
            places[re.sub(r"\d+", "9", text) if _PAGE_NUMBER.search(text) else text].append(strip)
    furniture = set()
    for text, strips in places.items():
        strips.sort(key=lambda strip: strip.y)
        furniture |= {one for pair in pairwise(strips) if pair[1].y - pair[0].y < 2 for one in pair}
        if _PAGE_NUMBER.search(text):
            furniture |= {
                strip
                for strip in strips
                if not holds_values(strip) and len(strip.groups()) < 4 and "9" in text
            }
    return furniture


def _is_page_number(entry: Entry, furniture: set[Strip]) -> bool:
    """Whether a line is a page's number. Other repeated lines are kept, since rows can repeat too."""
    strip = entry.strips[0]
    return strip in furniture and bool(_PAGE_NUMBER.search(text_of(strip.tokens))) and entry.fullness < 1
