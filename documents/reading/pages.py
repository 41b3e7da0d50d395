"""The text of any range of pages, for the search index. Runs in the child."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.glyphs import ACCENTS, Glyph, runs_of, with_accents, words_of
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.operations import open_document
from documents.reading.orientation import upright
from documents.reading.page import Look, Page, read_page

NO_TEXT = ("", False, False)
_LOOSE_ACCENT = re.compile(f"[{re.escape(''.join(ACCENTS))}]")


def page_texts(data: bytes, first: int, last: int) -> bytes:
    """For each page, its number and then its `indexed_text`."""
    with open_document(data) as document:
        document.init_forms()
        numbers = range(first, min(last, len(document)) + 1)
        return json.dumps([[number, *_page_text(document, number)] for number in numbers]).encode()


def _page_text(document: pdfium.PdfDocument, number: int) -> tuple[str, bool, bool]:
    try:
        return indexed_text(document, read_page(document, number - 1, 0))
    except pdfium.PdfiumError:
        return NO_TEXT


def indexed_text(document: pdfium.PdfDocument, page: Page) -> tuple[str, bool, bool]:
    """A page's text, whether that could be read whole, and whether the page may be a scan."""
    text = "" if page.garbage else "\n".join(line.text for line in page.lines)
    if _LOOSE_ACCENT.search(text):
        text = "\n".join([text, *_accented_lines(document, page.number)])
    # A scan may also be pasted among a page's own text, or be the form that the text fills in.
    pictured = page.look is not Look.LAYER and (page.look is not Look.TEXT or page.area is not None)
    return text, page.garbage or page.characters < MAX_PAGE_CHARACTERS, pictured


def _accented_lines(document: pdfium.PdfDocument, number: int) -> Iterator[str]:
    """The lines in which accents are drawn apart from their letters, as they are read."""
    with closing(document[number - 1]) as page, upright(page) as frame:
        textpage, glyphs = frame.textpage, []
        for index in range(min(textpage.count_chars(), MAX_PAGE_CHARACTERS)):
            if not raw.FPDFText_IsGenerated(textpage.raw, index):
                left, bottom, right, top = textpage.get_charbox(index, loose=True)
                text = chr(min(raw.FPDFText_GetUnicode(textpage.raw, index), 0x10FFFF))
                glyphs.append(Glyph(text, left, frame.top - top, right, frame.top - bottom))
    bare = {glyph: glyph.text for glyph in glyphs}
    for run in runs_of(with_accents(glyphs)):
        if any(glyph.text != bare[glyph] for glyph in run):
            yield " ".join(word.text for word in words_of(run))


OPERATIONS: dict[str, Callable[..., bytes]] = {"page_texts": page_texts}
