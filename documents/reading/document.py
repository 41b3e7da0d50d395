"""Choose the pages to read, and say what stands in the way of matching them. Runs in the child."""

import ctypes
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading import limits
from documents.reading.cleaning import clean_text
from documents.reading.own_pages import OwnPages, find_own_pages
from documents.reading.page import Look, Page, read_page
from documents.reading.quality import length
from documents.reading.result import Problem, Reading
from documents.reading.services import without_service_lines

METADATA_KEYS = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")


class FirstPages:
    """The pages that may be matched on, each read once and only when it is asked for."""

    def __init__(self, document: pdfium.PdfDocument) -> None:
        self._document = document
        self._read: dict[int, Page | None] = {}

    def __iter__(self) -> Iterator[Page]:
        for index in range(min(len(self._document), limits.MAX_PAGES_SEARCHED)):
            if index not in self._read:
                room = limits.MAX_PICTURES - sum(len(page.pictures) for page in self._read.values() if page)
                try:
                    self._read[index] = read_page(self._document, index, room)
                except pdfium.PdfiumError:
                    self._read[index] = None
            if page := self._read[index]:
                yield page

    @property
    def damaged(self) -> bool:
        return None in self._read.values()


def read_document(document: pdfium.PdfDocument, data: bytes, password: str | None) -> Reading:
    document.init_forms()
    bare = Reading(metadata=_read_metadata(document), page_count=len(document))
    if len(document) > limits.MAX_PAGES:
        return replace(bare, problem=Problem.TOO_MANY_PAGES)
    first = FirstPages(document)
    own = find_own_pages(document, first)
    reading = _with_layers(bare, own) if own.scans and not own.need_ocr else with_text(bare, first)
    if own.need_ocr and not reading.problem:
        problem = Problem.UNUSABLE_TEXT if own.scans[0].garbage else Problem.NO_TEXT_LAYER
        reading = replace(reading, problem=problem)
    return replace(reading, problem=_stock_page_problem(document, data, password) or reading.problem)


def with_text(bare: Reading, first: FirstPages) -> Reading:
    """Fill a reading from the first pages' text, whoever wrote it."""
    pages = _enough(first)
    problem = _text_problem(pages, first.damaged)
    return replace(
        bare,
        lines=tuple(line for page in pages if problem or not page.garbage for line in page.lines),
        pictures=tuple(picture for page in pages for picture in page.pictures),
        problem=problem,
    )


def _with_layers(bare: Reading, own: OwnPages) -> Reading:
    pages = _enough(replace(page, lines=page.body) for page in own.scans if page.look is Look.LAYER)
    lines = [line for page in pages for line in without_service_lines(page.lines) or page.lines]
    cover = sum(len(line.text.split()) for line in lines) < limits.OCR_ENOUGH_WORDS
    return replace(
        bare,
        lines=(*own.before, *lines, *(own.other if cover else ())),
        pictures=tuple(picture for page in pages for picture in page.pictures),
    )


def _enough(candidates: Iterable[Page]) -> list[Page]:
    pages: list[Page] = []
    for page in candidates:
        places = limits.MAX_TEXT_PAGES - sum(bool(page.lines or page.garbage) for page in pages)
        # A cover can look like a stamped scan. So such pages are kept, but they never take the last place.
        if page.stamped_scan and places == 1:
            continue
        pages.append(page)
        characters = sum(length(page.lines) for page in pages)
        if page.has_text and (places == 1 or characters >= limits.ENOUGH_CHARACTERS):
            break
    return pages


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
