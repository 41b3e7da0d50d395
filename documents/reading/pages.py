"""The text of any range of pages, for the search index. Runs in the child."""

import json
from collections.abc import Callable

import pypdfium2 as pdfium

from documents.reading.fields import read_fields
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.lines import PageText
from documents.reading.operations import open_document
from documents.reading.pictures import find_images
from documents.reading.quality import is_garbage, is_stamped_scan


def page_texts(data: bytes, first: int, last: int) -> bytes:
    """For each page, its number, its text and whether that is all that it shows."""
    with open_document(data) as document:
        document.init_forms()
        numbers = range(first, min(last, len(document)) + 1)
        return json.dumps([[number, *_page_text(document, number)] for number in numbers]).encode()


def _page_text(document: pdfium.PdfDocument, number: int) -> tuple[str, bool]:
    try:
        page = document[number - 1]
    except pdfium.PdfiumError:
        return "", False
    try:
        page.set_rotation(0)
        left, bottom, right, top = page.get_bbox()
        text = PageText(page, number, left, top)
        if is_garbage(text.text, text.unmapped_share()):
            return "", False
        lines = text.lines + read_fields(document, page, number, left, top, MAX_PAGE_CHARACTERS)
        boxes = [box for _, box in find_images(page, left, top)]
        stamped = is_stamped_scan(lines, boxes, right - left, top - bottom) and not text.is_ocr_layer()
        scan = stamped or (bool(boxes) and not lines)
        return "\n".join(line.text for line in lines), not scan and len(text.text) < MAX_PAGE_CHARACTERS
    except pdfium.PdfiumError:
        return "", False
    finally:
        page.close()


OPERATIONS: dict[str, Callable[..., bytes]] = {"page_texts": page_texts}
