"""Reading a PDF page by page, and cutting pages out of it. Runs in the child."""

import io
import json
import time
from collections.abc import Callable

import pypdfium2 as pdfium

from documents.reading.limits import MAX_PICTURES
from documents.reading.operations import open_document
from documents.reading.page import read_page
from documents.reading.pages import NO_TEXT, indexed_text
from documents.reading.result import Reading


def read_sheets(data: bytes, most: int, budget: float) -> bytes:
    """The size, content and `indexed_text` of the first `most` pages, or those read in `budget` seconds."""
    ends = time.monotonic() + budget
    sheets = []
    with open_document(data) as document:
        document.init_forms()
        for index in range(min(len(document), most)):
            try:
                size = document.get_page_size(index)
                page = read_page(document, index, MAX_PICTURES)
                reading = Reading(() if page.garbage else tuple(page.lines), pictures=tuple(page.pictures))
                indexed = indexed_text(document, page)
            except pdfium.PdfiumError:
                size, reading, indexed = (0, 0), Reading(), NO_TEXT
            sheets.append([sorted(size), reading.to_json(), indexed])
            if time.monotonic() > ends:
                break
    return json.dumps(sheets).encode()


def cut_pages(data: bytes, first: int, last: int) -> bytes:
    with open_document(data) as document, pdfium.PdfDocument.new() as part:
        part.import_pages(document, list(range(first - 1, last)))
        output = io.BytesIO()
        part.save(output)
        return output.getvalue()


OPERATIONS: dict[str, Callable[..., bytes]] = {"read_sheets": read_sheets, "cut_pages": cut_pages}
