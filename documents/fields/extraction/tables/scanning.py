"""Walk through a document and keep the lines that are rows of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from documents.fields.extraction.tables.entries import Entry
from documents.fields.extraction.tables.headers import Block, Header, HeaderFinder, lay_lanes
from documents.fields.extraction.tables.headings import holds_values, likeness, words_of
from documents.fields.extraction.tables.lanes import cut, refit
from documents.fields.extraction.tables.records import gather, merge_halves
from documents.fields.extraction.tables.rules import TableRule
from documents.fields.extraction.tables.selecting import Selector
from documents.fields.extraction.tables.tokens import Strip, Token, kind_of, text_of

_PAGE_NUMBER = re.compile(r"\b(?:pag(?:ina|e)?|folha|fl|seite)\W{0,3}\d|\bcontinua|\bcontinued\b")


@dataclass(frozen=True)
class Record:
    entry: Entry
    header: Header | None
    part: int  # Counts the stretches of rows under one header on one page.
    block: int
    twins: list[tuple[str, int]]
    tiered: set[str]  # The columns that are on a record's other lines.

    @property
    def strips(self) -> list[Strip]:
        return self.entry.strips


@dataclass
class Scan:
    records: list[Record] = field(default_factory=list)
    doubtful: bool = False
    others: list[list[Token]] = field(default_factory=list)  # The headings of tables that resemble this one.


def scan(rule: TableRule, pages: Mapping[int, list[Strip]]) -> Scan:
    found = Scan()
    headers = _own_headers(rule, pages, found)
    furniture = _furniture(pages)
    blocks = [] if any(headers.values()) else [lay_lanes(rule, [], {})]
    if blocks and rule["headings"]:
        # Without its headings, the table can only be where it was taught.
        blocks, found.doubtful = (
            [lay_lanes({**rule, "lanes": [one | {"heading": None} for one in rule["lanes"]]}, [], {})],
            True,
        )
    selectors: dict[int, Selector] = defaultdict(lambda: Selector(rule, furniture))
    header, headless, part = None, bool(blocks), 0
    for number, strips in pages.items():
        for opening, lines in _stretches(strips, headers[number]):
            part += 1
            if opening:
                header = opening
                blocks = [] if _has_other_title(rule, opening) else opening.blocks
            if not blocks:
                continue
            ceiling = strips[opening.band.stop - 1].y if opening else None
            fitted, cuts = _cut_up(
                lines, blocks, settled=not opening and not headless, seek=not opening and not found.doubtful
            )
            before = len(found.records)
            for n, (block, entries) in enumerate(zip(fitted, cuts, strict=True)):
                entries = [one for one in entries if not _is_furniture(one, furniture) or one.misfits]
                rows = selectors[n].select(
                    gather(entries, block.tiers, ceiling, rule["rises"]), bool(opening), headless
                )
                found.records += [
                    Record(
                        row,
                        header,
                        part,
                        n,
                        block.twins,
                        {lane.name for _, tier in block.tiers for lane in tier},
                    )
                    for row in rows
                ]
            if len(found.records) > before:
                blocks = fitted
                found.doubtful |= bool(header and not header.sure)
            elif not opening and not headless and not headers[number]:
                blocks = []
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


def _is_furniture(entry: Entry, furniture: set[Strip]) -> bool:
    """Rows and their wrapped lines can also repeat at one height, so only page numbers are sure."""
    strip = entry.strips[0]
    return strip in furniture and bool(_PAGE_NUMBER.search(text_of(strip.tokens))) and entry.fullness < 1


def _cut_up(
    strips: Sequence[Strip], blocks: Sequence[Block], settled: bool, seek: bool
) -> tuple[list[Block], list[list[Entry]]]:
    """Cut the lines, fit the lanes to the first run of rows, and cut again."""
    entries = _entries(strips, blocks)
    if settled and any(
        one.may_be_row and _is_seed(one) and one.neatness > 0.9 for block in entries for one in block
    ):
        return list(blocks), entries
    fitted = []
    for block, lines in zip(blocks, entries, strict=True):
        seeds = _seeds(lines) if not settled else []
        lanes = refit(block.lanes, [seed.cells for seed in seeds])
        fitted.append(replace(block, lanes=lanes))
    if seek and not any(_seeds(lines) and not settled for lines in entries):
        fitted = _reseat(strips, blocks) or fitted
    return fitted, _entries(strips, fitted)


def _entries(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[list[Entry]]:
    lanes = [lane for block in blocks for lane in block.lanes]
    starts = list(accumulate((len(block.lanes) for block in blocks), initial=0))
    entries: list[list[Entry]] = [[] for _ in blocks]
    for strip in strips:
        cells = cut(strip, lanes)
        for n, (start, end) in enumerate(pairwise(starts)):
            if own := {lane - start: tokens for lane, tokens in cells.items() if start <= lane < end}:
                tokens = [token for cell in own.values() for token in cell]
                part = strip if len(blocks) == 1 else replace(strip, tokens=tokens)
                entries[n].append(Entry([part], blocks[n].lanes, own))
    return [merge_halves(lines) for lines in entries]


def _is_seed(entry: Entry) -> bool:
    typed = any(lane.kind not in ("text", "") for lane in entry.lanes)
    parted = sum(tokens[0].gap > 0.1 for tokens in entry.cells.values()) >= 0.5 * len(entry.cells)
    return entry.fullness >= 0.7 and not entry.misfits and parted and bool(entry.evidence or not typed)


def _seeds(entries: Sequence[Entry]) -> list[Entry]:
    """The first run of lines that are plainly rows."""
    seeds: list[Entry] = []
    for entry in entries:
        if seeds and (
            entry.top - seeds[-1].bottom > 9 * entry.size
            or (entry.misfits and not entry.evidence and len(entry.strips[0].groups()) > 1)
        ):
            break
        near = sum(
            entry.lanes[n].distance(cell[0].left, cell[-1].right) < 3 * entry.size
            for n, cell in entry.cells.items()
        )
        if _is_seed(entry) and near >= 0.7 * len(entry.cells):
            seeds.append(entry)
    return [seed for seed in seeds if seed.fullness == 1] or seeds


def _reseat(strips: Sequence[Strip], blocks: Sequence[Block]) -> list[Block]:
    """The lanes where a page without headings has them, if some lines fill them all, one cell to each."""
    lanes = [lane for block in blocks for lane in block.lanes]
    filled = [n for n, lane in enumerate(lanes) if lane.expected or lane.kind]
    if sum(lanes[n].kind not in ("text", "") for n in filled) < 2 or len(filled) < 3:
        return []
    cuts = []
    for groups in (strip.groups() for strip in strips):
        if len(groups) == len(filled) and all(
            lanes[n].accepts(kind_of(text_of(group))) for n, group in zip(filled, groups, strict=True)
        ):
            cuts.append(dict(zip(filled, groups, strict=True)))
    moved = iter(refit(lanes, cuts))
    return [replace(block, lanes=[next(moved) for _ in block.lanes]) for block in blocks] if cuts else []
