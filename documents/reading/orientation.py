"""Turning a page so that its text is level, however it is stored or shown. Runs in the child."""

import ctypes
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading import calls
from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.quality import Box

_GLANCE, _SAMPLES = 12, 400
_MARGIN = 0.08


@dataclass(frozen=True, slots=True)
class Frame:
    """An upright page: its text, its edges, and the matrix that took the stored page there."""

    textpage: pdfium.PdfTextPage
    left: float
    top: float
    width: float
    height: float
    turn: pdfium.PdfMatrix

    def stored(self, box: Box) -> Box:
        """Take a box in points from the top left to the stored page's coordinates."""
        a, b, c, d, e, f = self.turn.get()
        back = (
            pdfium.PdfMatrix().translate(self.left - e, self.top - f).multiply(pdfium.PdfMatrix(a, c, b, d))
        )
        left, bottom, right, top = back.on_rect(box[0], -box[3], box[2], -box[1])
        return left, bottom, right, top


@contextmanager
def upright(page: pdfium.PdfPage) -> Iterator[Frame]:
    """Turn the page's objects until it is closed. PDFium cuts and orders only level lines well."""
    box, rotation = page.get_bbox(), page.get_rotation()
    page.set_rotation(0)
    textpage, turn = page.get_textpage(), pdfium.PdfMatrix()
    left, bottom, right, top = box
    if turns := _dominant_direction(textpage, box):
        textpage.close()
        cos, sin = ((0, 1), (-1, 0), (0, -1))[turns - 1]
        turn = pdfium.PdfMatrix(cos, -sin, sin, cos)
        left, bottom, right, top = turn.on_rect(*box)
        turn = turn.translate(-left, -bottom)
        left, bottom, right, top = turn.on_rect(*box)
        entries = turn.get()
        for index in range(raw.FPDFPage_CountObjects(page.raw)):
            raw.FPDFPageObj_Transform(calls.page_object(page.raw, index), *entries)
        set_box(page, (left, bottom, right, top))
        textpage = page.get_textpage()
    try:
        yield Frame(textpage, left, top, right - left, top - bottom, turn)
    finally:
        # Unlike the objects, these two outlast the page.
        page.set_rotation(rotation)
        if turns:
            set_box(page, box)


def set_box(page: pdfium.PdfPage, box: Box) -> None:
    page.set_mediabox(*box)
    page.set_cropbox(*box)


def direction(textpage: pdfium.PdfTextPage, index: int) -> int:
    """The quarter turns, anticlockwise, from left-to-right to the way that a character runs."""
    matrix = raw.FS_MATRIX()
    calls.char_matrix(textpage.raw, index, ctypes.byref(matrix))
    a, b = matrix.a, matrix.b
    turns = (0 if a >= 0 else 2) if abs(a) >= abs(b) else (1 if b > 0 else 3)
    return (turns + 2) % 4 if calls.char_font_size(textpage.raw, index) < 0 else turns


def _dominant_direction(textpage: pdfium.PdfTextPage, box: Box) -> int:
    """The way that most text runs. The margins only break ties, since a note along an edge may be long."""
    if not any(direction(textpage, index) for index in _sample(textpage, _GLANCE)):
        return 0
    left, bottom, right, top = box
    margin = _MARGIN * min(right - left, top - bottom)
    x, y = ctypes.c_double(), ctypes.c_double()
    votes: Counter[int] = Counter()
    for index in _sample(textpage, _SAMPLES):
        calls.char_origin(textpage.raw, index, ctypes.byref(x), ctypes.byref(y))
        inside = left + margin < x.value < right - margin and bottom + margin < y.value < top - margin
        votes[direction(textpage, index)] += _SAMPLES if inside else 1
    return max(range(4), key=votes.__getitem__)


def _sample(textpage: pdfium.PdfTextPage, most: int) -> Iterator[int]:
    """Printed characters, spread over the page. The breaks that PDFium adds have no direction."""
    count = min(textpage.count_chars(), MAX_PAGE_CHARACTERS)
    for start in range(0, count, step := count // most + 1):
        for index in range(start, min(start + step, count)):
            if not calls.char_is_generated(textpage.raw, index):
                yield index
                break
