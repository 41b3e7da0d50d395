"""The text of any range of pages, for the search index. Runs in the child."""

import json
from collections.abc import Callable

import pypdfium2 as pdfium

from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.operations import open_document
from documents.reading.page import Look, read_page


def page_texts(data: bytes, first: int, last: int) -> bytes:
    """For each page, its number, its text, whether that could be read whole, and whether it may be a scan."""
    with open_document(data) as document:
        document.init_forms()
        numbers = range(first, min(last, len(document)) + 1)
        return json.dumps([[number, *_page_text(document, number)] for number in numbers]).encode()


def _page_text(document: pdfium.PdfDocument, number: int) -> tuple[str, bool, bool]:
    try:
        page = read_page(document, number - 1, 0)
    except pdfium.PdfiumError:
        return "", False, False
    text = "" if page.garbage else "\n".join(line.text for line in page.lines)
    # A scan may also be pasted among a page's own text, or be the form that the text fills in.
    pictured = page.look is not Look.LAYER and (page.look is not Look.TEXT or page.area is not None)
    return text, page.garbage or page.characters < MAX_PAGE_CHARACTERS, pictured


OPERATIONS: dict[str, Callable[..., bytes]] = {"page_texts": page_texts}
