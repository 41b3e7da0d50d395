"""Which pages are a document's own, when text and scans are mixed. Runs in the child.

A document begins on the first page that is not a service's. If that is text, later scans are annexes.
If it is a scan, later text is a log, unless the scan turns out to be a mere cover.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

import pypdfium2 as pdfium

from documents.reading.limits import OCR_ENOUGH_WORDS
from documents.reading.page import Look, Page, shows_writing
from documents.reading.quality import STAMP_CHARACTERS, length
from documents.reading.result import Line
from documents.reading.services import DOUBT_FROM, SURE_FROM, has_service_heading, service_share

_SHORT_CHARACTERS, _SHORT_LINES = 300, 12
_LONG_FROM_PAGES = 4
_COVER_WORDS = 20


@dataclass
class OwnPages:
    scans: list[Page] = field(default_factory=list)
    """Where the document seems to begin. Empty when its text is its own."""
    before: list[Line] = field(default_factory=list)
    """Text before the scans that may be a cover or the document. It is kept, so neither decides alone."""
    other: list[Line] = field(default_factory=list)
    """Text on and after the scans that is not plainly a service's. It counts if they say too little."""
    suspect: bool = False
    """The text before the scans is somewhat like a service's, so it never counts without them."""

    @property
    def fewest_words(self) -> int:
        """The words that the scans need, to be no cover and no illustration among their page's text."""
        return (
            OCR_ENOUGH_WORDS if self.scans and length(self.scans[0].body) > STAMP_CHARACTERS else _COVER_WORDS
        )

    @property
    def need_ocr(self) -> bool:
        return bool(self.scans) and self.scans[0].look is not Look.LAYER


def find_own_pages(document: pdfium.PdfDocument, pages: Iterable[Page]) -> OwnPages:
    """Find where the document begins, taking only as many `pages` as are needed: mostly one."""
    own, texts_after, in_log = OwnPages(), 0, False
    for page in pages:
        if page.look is Look.TEXT and page.number == len(document) and not own.scans:
            break  # No scan can follow, so its wording need not be weighed.
        if page.look is Look.SCAN or (page.look is Look.EITHER and shows_writing(document, page)):
            own.scans.append(page)
            own.other += page.body
            continue
        share = service_share(page.body if length(page.body) > STAMP_CHARACTERS else page.lines)
        if share >= SURE_FROM or (share >= DOUBT_FROM and has_service_heading(page.lines)):
            in_log = bool(own.scans)
        elif page.look is Look.LAYER:
            own.scans.append(page)
        elif not own.scans:
            own.before += page.lines
            own.suspect |= share >= DOUBT_FROM
            if share < DOUBT_FROM and page.lines and not _is_short(own.before):
                break
        elif page.lines:
            in_log |= share >= DOUBT_FROM
            own.other += [] if in_log else page.lines
            if (texts_after := texts_after + 1) == 2:
                break
    if texts_after == 2 and not in_log and _is_cover(own.scans, len(document)):
        return OwnPages()
    if own.before or texts_after or any(page.look is Look.LAYER for page in own.scans):
        own.scans = list(dropwhile(lambda page: _is_wordless(document, page), own.scans))
    return own


def _is_short(lines: Sequence[Line]) -> bool:
    """Whether there is so little that it may be a cover, whatever it says. A terse form has more lines."""
    return length(lines) < _SHORT_CHARACTERS and len(lines) < _SHORT_LINES


def _is_cover(scans: Sequence[Page], page_count: int) -> bool:
    return len(scans) == 1 and not scans[0].garbage and page_count >= _LONG_FROM_PAGES


def _is_wordless(document: pdfium.PdfDocument, page: Page) -> bool:
    return page.look is Look.SCAN and not shows_writing(document, page)
