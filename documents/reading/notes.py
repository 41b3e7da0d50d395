"""Typed notes that bring no appearance, which viewers draw and PDFium does not. Runs in the child."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.cleaning import clean_text
from documents.reading.fields import read_string
from documents.reading.limits import MAX_PAGE_ANNOTATIONS

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BACKGROUND = raw.FPDFANNOT_COLORTYPE_Color
_MOST_LINES, _LONGEST_LINE = 50, 500
_PADDING = 2  # Points.


def write_notes(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> bool:
    """Add such notes to the page's objects, upright as it is displayed, and say whether there were any."""
    written = False
    for index in range(min(raw.FPDFPage_GetAnnotCount(page.raw), MAX_PAGE_ANNOTATIONS)):
        note = raw.FPDFPage_GetAnnot(page.raw, index)
        try:
            typed = raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_FREETEXT
            if typed and not raw.FPDFAnnot_HasKey(note, b"AP") and not raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
                for item in _objects(document, page, note):
                    raw.FPDFPage_InsertObject(page.raw, item)
                    written = True
        finally:
            raw.FPDFPage_CloseAnnot(note)
    return written


def _objects(document: pdfium.PdfDocument, page: pdfium.PdfPage, note: Any) -> Iterator[Any]:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(note, box)
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    colour = [ctypes.c_uint() for _ in range(4)]
    coloured = raw.FPDFAnnot_HasKey(note, b"C") and raw.FPDFAnnot_GetColor(note, _BACKGROUND, *colour)
    if coloured and any(channel.value for channel in colour[:3]):  # An empty colour reads as black.
        ground = raw.FPDFPageObj_CreateNewRect(left, bottom, right - left, top - bottom)
        raw.FPDFPageObj_SetFillColor(ground, *(channel.value for channel in colour))
        raw.FPDFPath_SetDrawMode(ground, raw.FPDF_FILLMODE_WINDING, False)
        yield ground
    stated = re.search(r"(\d+(?:\.\d+)?) ?(?:Tf|pt)", f"{_string(note, b'DA')} {_string(note, b'DS')}")
    size = min(float(stated[1]) if stated else 0, 72) or 11
    corner = {
        0: (1, 0, 0, 1, left, top),
        90: (0, 1, -1, 0, left, bottom),
        180: (-1, 0, 0, -1, right, bottom),
        270: (0, -1, 1, 0, right, top),
    }[page.get_rotation()]
    text = _string(note, b"Contents") or re.sub(r"<[^<>]*>", "", _string(note, b"RC").replace("</p>", "\n"))
    for row, line in enumerate(text.splitlines()[:_MOST_LINES]):
        if line := clean_text(line)[:_LONGEST_LINE]:
            item = raw.FPDFPageObj_NewTextObj(document.raw, b"Helvetica", size)
            units = ctypes.create_string_buffer(line.encode("utf-16-le") + b"\0\0")
            raw.FPDFText_SetText(item, ctypes.cast(units, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(item, 1, 0, 0, 1, _PADDING, -_PADDING - size * (0.8 + 1.15 * row))
            raw.FPDFPageObj_Transform(item, *corner)
            yield item


def _string(note: Any, key: bytes) -> str:
    return read_string(raw.FPDFAnnot_GetStringValue, note, key)
