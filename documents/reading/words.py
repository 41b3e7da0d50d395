"""The words of pages and where they are displayed. Runs in the child."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.cleaning import clean_text
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.operations import open_document
from documents.reading.quality import Box
from documents.reading.result import Problem, UnreadableError

_EDGES = ("x0", "top", "x1", "bottom")
_SPACE = 0.15  # Of the font's size. A fixed gap would join the words of small print.


def words(data: bytes, numbers: list[int]) -> bytes:
    """For each page, {"width", "height", "words": [[text, left, top, right, bottom, size]]}."""
    import pdfplumber

    pages = []
    with pdfplumber.open(_as_displayed(data, numbers)) as pdf:
        for page in pdf.pages:
            pages.append({"width": page.width, "height": page.height, "words": list(_words_on(page))})
            page.close()
    return json.dumps(pages).encode()


def _as_displayed(data: bytes, numbers: list[int]) -> io.BytesIO:
    """A copy of the pages, cut to what a viewer shows and with their form values as text.

    PDFium draws the previews and mends broken files, so pdfplumber is given its view of the page.
    """
    output, boxes = io.BytesIO(), []
    with open_document(data) as document, pdfium.PdfDocument.new() as copy:
        document.init_forms()
        for number in numbers:
            if not 1 <= number <= len(document):
                raise UnreadableError(Problem.DAMAGED)
            page = document[number - 1]
            boxes.append(page.get_bbox())
            raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
        copy.import_pages(document, [number - 1 for number in numbers])
        for page, box in zip(copy, boxes, strict=True):
            page.set_mediabox(*box)
            page.set_cropbox(*box)
        copy.save(output)
    return output


def _words_on(page: Any) -> Iterator[list[Any]]:
    """Text is turned upright to be cut into words, and each word is turned back."""
    from pdfplumber.utils import extract_words

    left, top = page.bbox[:2]
    by_turns = defaultdict(list)
    for char in page.chars[:MAX_PAGE_CHARACTERS]:
        box = (char["x0"] - left, char["top"] - top, char["x1"] - left, char["bottom"] - top)
        if box[2] > 0 and box[3] > 0 and box[0] < page.width and box[1] < page.height:
            a, b = char["matrix"][:2]
            turns = (0 if a >= 0 else 2) if abs(a) >= abs(b) else (1 if b > 0 else 3)
            box = _turned(box, turns)
            upright = {"upright": True, "doctop": box[1], "size": box[3] - box[1]}
            by_turns[turns].append(char | dict(zip(_EDGES, box, strict=True)) | upright)
    for turns, chars in by_turns.items():
        for word in extract_words(chars, use_text_flow=True, x_tolerance_ratio=_SPACE, return_chars=True):
            if text := clean_text(word["text"]):
                box = _turned((word["x0"], word["top"], word["x1"], word["bottom"]), -turns)
                yield [text, *(round(value, 1) for value in (*box, word["chars"][0]["size"]))]


def _turned(box: Box, turns: int) -> Box:
    """Quarter turns clockwise about the origin."""
    for _ in range(turns % 4):
        box = (-box[3], box[0], -box[1], box[2])
    return box


OPERATIONS: dict[str, Callable[..., bytes]] = {"words": words}
