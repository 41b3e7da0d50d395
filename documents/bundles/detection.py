"""Finding the pages at which a new document seems to begin. Each sign earns points; a start needs ENOUGH."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from core.redacted import Summary
from documents.bundles.sheets import Sheet
from documents.privacy import summarise
from documents.reading import ENOUGH_CHARACTERS, MAX_TEXT_PAGES, Reading
from models_registry.layout.match import FEWEST_WORDS, Match

ENOUGH = 4
MOST_LOOKUPS = 40
ALIKE_FROM = 0.6
COVER_WORDS = 40

Lookup = Callable[[Summary], tuple[Match, int]]
"""Matches against the base, and gives the number of pages of the nearest example."""


def propose_starts(sheets: Sequence[Sheet], lookup: Lookup) -> list[int]:
    """The first page (from 1) of each document; empty if there seems to be only one."""
    starts, lookups = [0], 0
    for index, sheet in enumerate(sheets):
        before = [earlier for earlier in sheets[starts[-1] : index] if earlier.words]
        if not before or not sheet.words or _continues(before, sheet):
            continue
        points = _numbering(before, sheet) + _appearance(before, sheet)
        if points < ENOUGH and lookups < MOST_LOOKUPS and len(sheet.words) >= FEWEST_WORDS:
            lookups += 1
            points += _recognition(before, sheets[index : index + MAX_TEXT_PAGES], lookup)
        if points >= ENOUGH:
            starts.append(index)
    return [start + 1 for start in starts] if len(starts) > 1 else []


def _continues(before: Sequence[Sheet], sheet: Sheet) -> bool:
    """Whether the page numbers show that the sheet continues the document before it."""
    number, last = sheet.number, before[-1].number
    if last and last.total and last.page < last.total and not (number and number.page == 1):
        return True
    if not number or number.page == 1:
        return False
    return bool(number.total) or number.page == len(before) + 1 or bool(last and number.page == last.page + 1)


def _numbering(before: Sequence[Sheet], sheet: Sheet) -> int:
    """Points for page numbers that end or start again."""
    number, last = sheet.number, before[-1].number
    ended = 2 if last and last.page == last.total else 0
    if not number or number.page != 1:
        return ended
    if last == number and not number.total:
        return 0  # The same "1" on every page is no page number.
    # A cover or a table of contents often stands before page 1, so a first "1" says little.
    restarts = any(earlier.number for earlier in before)
    return ended + 1 + restarts + (2 if restarts and _alike(before[0], sheet) else 0)


def _appearance(before: Sequence[Sheet], sheet: Sheet) -> int:
    """Points for repeating the first page, or for other paper, fonts or running lines."""
    if any(sheet.running & earlier.running for earlier in before[-2:]):
        # A letterhead on every page is no sign, but a first page that returns after unlike ones is.
        returns = len(before) > 1 and _alike(before[0], sheet)
        return 2 if returns and not any(_alike(earlier, sheet) for earlier in before[1:]) else 0
    if _alike(before[0], sheet):
        return 0 if any(_alike(earlier, sheet) for earlier in before[1:] or before) else ENOUGH
    if len(set().union(*(earlier.words for earlier in before))) < COVER_WORDS:
        return 0  # A cover is often made apart from its document.
    fonts = {font for earlier in before for font in earlier.fonts}
    families = {family for family, _size in fonts}
    total = sheet.fonts.total()
    same_family = sum(count for font, count in sheet.fonts.items() if font[0] in families) / total
    same_font = sum(count for font, count in sheet.fonts.items() if font in fonts) / total
    # Programs round A4 differently, so even a fraction of a point tells of another maker.
    gap = min(max(abs(a - b) for a, b in zip(e.paper, sheet.paper, strict=True)) for e in before)
    header_ends = len(before) > 1 and bool(before[-1].running & before[-2].running)
    return (same_family < 0.1) + (same_font < 0.1) + 2 * (gap > 0.02) + header_ends


def _recognition(before: Sequence[Sheet], onwards: Sequence[Sheet], lookup: Lookup) -> int:
    """Points for looking like the first page of a known template."""
    found, pages = lookup(_summary(onwards[:1]))
    if not found.candidates or found.candidates[0].similarity < ALIKE_FROM / 2:
        return 0
    if pages > 1 and len(onwards) > 1:
        found, pages = lookup(_summary(onwards[:pages]))
    if not found.candidates or found.candidates[0].similarity < ALIKE_FROM:
        return 0
    first, *others = (sheet.number.page if sheet.number else 0 for sheet in (*onwards, *before))
    restarts = first == 1 and 2 in others and any(sheet.number for sheet in before)
    repeats = not restarts and bool(onwards[0].running & before[-1].running)
    if repeats and pages != len(before):
        return 0  # Its letterhead is what was recognised, and the template's length does not end here.
    return ENOUGH if found.confidence >= 0.5 else 2


def _summary(sheets: Sequence[Sheet]) -> Summary:
    """Summarise the pages as if they were a file of their own."""
    start = Reading()
    for page, sheet in enumerate(sheets, 1):
        lines = tuple(replace(line, page=page) for line in sheet.reading.lines)
        pictures = tuple(replace(picture, page=page) for picture in sheet.reading.pictures)
        start = Reading(start.lines + lines, pictures=start.pictures + pictures)
        if len(start.text) >= ENOUGH_CHARACTERS:
            break
    return summarise(start)


def _alike(one: Sheet, other: Sheet) -> bool:
    return len(one.words & other.words) >= ALIKE_FROM * len(one.words | other.words)
