"""Choose the pages to read, and say what stands in the way of matching them. Runs in the child."""

import ctypes
import io
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.redacted import Picture
from documents.reading import limits
from documents.reading.cleaning import clean_text
from documents.reading.fields import read_fields
from documents.reading.lines import PageText
from documents.reading.orientation import upright
from documents.reading.pictures import find_images, to_picture
from documents.reading.quality import is_garbage, is_stamped_scan
from documents.reading.result import Line, Problem, Reading

METADATA_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    pictures: list[Picture]
    characters: int
    """The length of its text before cleaning."""
    garbage: bool
    stamped_scan: bool

    @property
    def has_text(self) -> bool:
        return bool(self.lines or self.garbage) and not self.stamped_scan


def read_document(document: pdfium.PdfDocument, data: bytes, password: str | None) -> Reading:
    document.init_forms()
    metadata = _read_metadata(document)
    if len(document) > limits.MAX_PAGES:
        return Reading(metadata=metadata, page_count=len(document), problem=Problem.TOO_MANY_PAGES)
    pages, damaged = _read_first_pages(document)
    return Reading(
        lines=tuple(line for page in pages for line in page.lines),
        metadata=metadata,
        pictures=tuple(picture for page in pages for picture in page.pictures),
        page_count=len(document),
        problem=_stock_page_problem(document, data, password) or _text_problem(pages, damaged),
    )


def _read_first_pages(document: pdfium.PdfDocument) -> tuple[list[Page], bool]:
    """Return the pages read, and whether any failed to load."""
    pages: list[Page] = []
    damaged = False
    for index in range(min(len(document), limits.MAX_PAGES_SEARCHED)):
        room = limits.MAX_PICTURES - sum(len(page.pictures) for page in pages)
        try:
            page = read_page(document, index, room)
        except pdfium.PdfiumError:
            damaged = True
            continue
        places = limits.MAX_TEXT_PAGES - sum(bool(page.lines or page.garbage) for page in pages)
        # A cover can look like a stamped scan, so such pages are kept, but they never take the last place.
        if page.stamped_scan and places == 1:
            continue
        pages.append(page)
        characters = sum(len(line.text) for page in pages for line in page.lines)
        if page.has_text and (places == 1 or characters >= limits.ENOUGH_CHARACTERS):
            break
    return pages, damaged


def read_page(document: pdfium.PdfDocument, index: int, picture_room: int) -> Page:
    with closing(document[index]) as page, upright(page) as frame:
        number, left, top = index + 1, frame.left, frame.top
        text = PageText(page, number, left, top, frame.textpage)
        room = limits.MAX_PAGE_CHARACTERS - sum(len(line.text) for line in text.lines)
        lines = text.lines + read_fields(document, page, number, left, top, room, frame.turn)
        images = list(find_images(page, left, top))
        boxes = [box for _, box in images]
        return Page(
            lines,
            [to_picture(image, box, number) for image, box in images[:picture_room]],
            len(text.text),
            is_garbage(text.text, text.unmapped_share()),
            is_stamped_scan(lines, boxes, frame.width, frame.height) and not text.is_ocr_layer(),
        )


def _text_problem(pages: list[Page], damaged: bool) -> Problem | None:
    pages = [page for page in pages if page.has_text]
    if not pages:
        return Problem.DAMAGED if damaged else Problem.NO_TEXT_LAYER
    garbage = sum(page.characters for page in pages if page.garbage)
    return Problem.UNUSABLE_TEXT if 2 * garbage > sum(page.characters for page in pages) else None


def _stock_page_problem(document: pdfium.PdfDocument, data: bytes, password: str | None) -> Problem | None:
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        return Problem.XFA_FORM
    if document.count_attachments() and _is_portfolio(data, password):
        return Problem.PORTFOLIO
    return None


def _is_portfolio(data: bytes, password: str | None) -> bool:
    # PDFium does not expose the catalog, which may be compressed. Few files get here, so the import waits.
    import pdfplumber

    try:
        return "Collection" in pdfplumber.open(io.BytesIO(data), password=password).doc.catalog
    except Exception:  # It repairs less damage than PDFium does.
        return b"/Collection" in bytes(data)


def _read_metadata(document: pdfium.PdfDocument) -> tuple[tuple[str, str], ...]:
    pairs = []
    for key in METADATA_KEYS:
        # The library's own helper raises on a lone surrogate.
        length = raw.FPDF_GetMetaText(document.raw, key.encode(), None, 0)
        buffer = ctypes.create_string_buffer(length)
        raw.FPDF_GetMetaText(document.raw, key.encode(), buffer, length)
        value = buffer.raw[: 2 * limits.MAX_METADATA_CHARACTERS].decode("utf-16-le", "ignore")
        if value := clean_text(value):
            pairs.append((key, value))
    return tuple(pairs)
