"""The words that a person sees on some pages, and where they are displayed. Runs in the child."""

import io
import json
from collections.abc import Callable
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.boxes import Word
from documents.reading.notes import write_notes
from documents.reading.opening import open_document
from documents.reading.orientation import set_box
from documents.reading.page import Look, read_page, shows_writing
from documents.reading.result import Problem, UnreadableError


def words(data: bytes, numbers: list[int]) -> bytes:
    """For each page, what `boxes.from_json` takes, and "scan": whether only OCR can read it."""
    copy, scans = _as_displayed(data, numbers)
    pages = _typed_pages(copy)
    return json.dumps([page | {"scan": scan} for page, scan in zip(pages, scans, strict=True)]).encode()


def scanned_words(data: bytes, number: int, allowed: float) -> bytes:
    """A scanned page as `boxes.from_json` takes it: what OCR reads, and any text typed over that."""
    from documents.reading import scanned  # Its libraries are large, and few children need them.

    (page,) = _typed_pages(_as_displayed(data, [number])[0])
    with open_document(data) as document:
        document.init_forms()
        garbage = read_page(document, number - 1, 0).garbage
        seen = scanned.scanned_words(document, number, allowed, text=garbage)
    typed = [] if garbage else [Word(*word) for word in page["words"]]
    seen = [word for word in seen if not any(_covers(other, word) for other in typed)]
    return json.dumps(page | {"words": [word.to_json() for word in seen + typed]}).encode()


def _covers(word: Word, other: Word) -> bool:
    x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
    return word.left < x < word.right and word.top < y < word.bottom and word.size < 2 * other.size


def _is_scan(document: pdfium.PdfDocument, number: int) -> bool:
    page = read_page(document, number - 1, 0)
    return page.look is Look.SCAN or (page.look is Look.EITHER and shows_writing(document, page))


def _typed_pages(copy: bytes) -> list[dict[str, Any]]:
    # These libraries are large, and few children need them.
    import pdfplumber

    from documents.reading.overlays import shown_words

    pages = []
    with pdfplumber.open(io.BytesIO(copy)) as pdf, open_document(copy) as document:
        for index, page in enumerate(pdf.pages):
            with closing(document[index]) as drawn:
                found = [word.to_json() for word in shown_words(page, drawn)]
            pages.append({"width": page.width, "height": page.height, "words": found})
            page.close()
    return pages


def _as_displayed(data: bytes, numbers: list[int]) -> tuple[bytes, list[bool]]:
    """A copy of the pages, cut to what a viewer shows and with their form values and notes as text.

    PDFium draws the previews and mends broken files, so pdfplumber is given its view of the page. With it
    comes whether each is a scan, which is quickest to tell while its fonts are loaded.
    """
    output, scans = io.BytesIO(), []
    with open_document(data) as document, pdfium.PdfDocument.new() as copy:
        document.init_forms()
        if not all(1 <= number <= len(document) for number in numbers):
            raise UnreadableError(Problem.DAMAGED)
        for number in numbers:
            page = document[number - 1]
            scans.append(_is_scan(document, number))
            box = page.get_bbox()
            if raw.FPDFPage_GetAnnotCount(page.raw):
                page.render(scale=8 / max(page.get_size()))  # It gives boxes and the like their appearance.
            if write_notes(document, page):
                page.gen_content()
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
            set_box(page, box)
        copy.import_pages(document, [number - 1 for number in numbers])
        copy.save(output)
    return output.getvalue(), scans


OPERATIONS: dict[str, Callable[..., bytes]] = {"words": words, "scanned_words": scanned_words}
