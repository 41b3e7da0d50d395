"""The words that a person sees on some pages, and where they are displayed. Runs in the child."""

import io
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.boxes import Word, turn_box
from documents.reading.glyphs import Glyph, with_accents, without_copies, words_of
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.notes import write_notes
from documents.reading.operations import open_document
from documents.reading.overlays import doubt_overprinted, usual_size, without_hidden, without_watermarks
from documents.reading.page import Look, read_page, shows_writing
from documents.reading.result import Problem, UnreadableError
from documents.reading.visibility import Visibility

_MOST_SLANT = 8  # Degrees. Text at a steeper slant is a watermark or a stamp.


def words(data: bytes, numbers: list[int]) -> bytes:
    """For each page, what `boxes.from_json` takes, and "scan": whether only OCR can read it."""
    with open_document(data) as document:
        document.init_forms()
        if not all(1 <= number <= len(document) for number in numbers):
            raise UnreadableError(Problem.DAMAGED)
        scans = [_is_scan(document, number) for number in numbers]
    pages = _typed_pages(data, numbers)
    return json.dumps([page | {"scan": scan} for page, scan in zip(pages, scans, strict=True)]).encode()


def scanned_words(data: bytes, number: int, allowed: float) -> bytes:
    """A scanned page as `boxes.from_json` takes it: what OCR reads, and any text typed over that."""
    from documents.reading import scanned  # Its libraries are large, and few children need them.

    (page,) = _typed_pages(data, [number])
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


def _typed_pages(data: bytes, numbers: list[int]) -> list[dict[str, Any]]:
    import pdfplumber

    pages, copy = [], _as_displayed(data, numbers)
    with pdfplumber.open(io.BytesIO(copy)) as pdf, open_document(copy) as document:
        for index, page in enumerate(pdf.pages):
            with closing(document[index]) as drawn:
                found = [word.to_json() for word in _words_on(page, drawn)]
            pages.append({"width": page.width, "height": page.height, "words": found})
            page.close()
    return pages


def _as_displayed(data: bytes, numbers: list[int]) -> bytes:
    """A copy of the pages, cut to what a viewer shows and with their form values and notes as text.

    PDFium draws the previews and mends broken files, so pdfplumber is given its view of the page.
    """
    output, boxes = io.BytesIO(), []
    with open_document(data) as document, pdfium.PdfDocument.new() as copy:
        document.init_forms()
        for number in numbers:
            page = document[number - 1]
            boxes.append(page.get_bbox())
            if raw.FPDFPage_GetAnnotCount(page.raw):
                page.render(scale=8 / max(page.get_size()))  # It gives boxes and the like their appearance.
            if write_notes(document, page):
                page.gen_content()
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        copy.import_pages(document, [number - 1 for number in numbers])
        for page, box in zip(copy, boxes, strict=True):
            page.set_mediabox(*box)
            page.set_cropbox(*box)
        copy.save(output)
    return output.getvalue()


def _words_on(page: Any, drawn: pdfium.PdfPage) -> Iterator[Word]:
    """Text is turned upright to be cut into words, and each word is turned back."""
    by_angle = _glyphs(page, drawn)
    size = usual_size([glyph for glyphs in by_angle.values() for glyph in glyphs])
    for angle, glyphs in by_angle.items():
        glyphs = with_accents(without_watermarks(without_copies(without_hidden(glyphs)), size))
        doubt_overprinted(glyphs)
        for word in words_of(glyphs):
            yield word.turned(angle) if angle else word


def _glyphs(page: Any, drawn: pdfium.PdfPage) -> dict[int, list[Glyph]]:
    """The characters on the page, by the way that they run."""
    if not (chars := page.chars[:MAX_PAGE_CHARACTERS]):
        return {}
    visibility, (left, top) = Visibility(drawn), page.bbox[:2]
    by_angle = defaultdict(list)
    for char in chars:
        box = (char["x0"] - left, char["top"] - top, char["x1"] - left, char["bottom"] - top)
        a, b, _c, _d, x, y = char["matrix"]
        slant = math.degrees(math.atan2(b, a))
        angle = round(slant / 90) * 90
        shown = box[2] > 0 and box[3] > 0 and box[0] < page.width and box[1] < page.height
        if not shown or not char["text"] or abs(slant - angle) > _MOST_SLANT:
            continue
        contrast = 1.0 if char["text"].isspace() else visibility.contrast(char["text"], x, page.height - y)
        x0, y0, x1, y1 = turn_box(box, -angle) if angle else box
        glyph = Glyph(char["text"], x0, y0, x1, y1, 1.0 if contrast is None else contrast, contrast is None)
        by_angle[angle % 360].append(glyph)
    return by_angle


OPERATIONS: dict[str, Callable[..., bytes]] = {"words": words, "scanned_words": scanned_words}
