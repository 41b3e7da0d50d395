"""The values typed into a page's form fields, which are not part of its text. Runs in the child."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from documents.reading.cleaning import clean_text
from documents.reading.limits import MAX_PAGE_ANNOTATIONS
from documents.reading.lines import points
from documents.reading.result import Line

_TEXT_TYPES = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def read_fields(
    document: pdfium.PdfDocument,
    page: pdfium.PdfPage,
    number: int,
    left: float,
    top: float,
    room: int,
    turn: pdfium.PdfMatrix | None = None,
) -> list[Line]:
    """One "name: value" line for each filled field, up to `room` characters in all."""
    if not document.formenv:
        return []
    lines = []
    for index in range(min(raw.FPDFPage_GetAnnotCount(page.raw), MAX_PAGE_ANNOTATIONS)):
        if room <= 0:
            break
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        try:
            if text := _describe(document.formenv.raw, annotation)[:room].rstrip():
                box, size = raw.FS_RECTF(), ctypes.c_float()
                raw.FPDFAnnot_GetRect(annotation, box)
                raw.FPDFAnnot_GetFontSize(document.formenv.raw, annotation, size)
                x, y, *_ = (turn or pdfium.PdfMatrix()).on_rect(box.left, box.bottom, box.right, box.top)
                place = points(x - left), points(top - y)
                lines.append(Line(text, number, *place, size=points(size.value)))
                room -= len(text)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return lines


def _describe(form: Any, annotation: Any) -> str:
    if raw.FPDFAnnot_GetFormFieldType(form, annotation) not in _TEXT_TYPES:
        return ""
    value = clean_text(read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
    if (
        not value
        or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    # A full name is a path, such as "form[0].page1[0].insured[0]".
    path = clean_text(read_string(raw.FPDFAnnot_GetFormFieldName, form, annotation))
    name = re.sub(r"\[\d+\]", "", path).split(".")[-1]
    return f"{name}: {value}" if name else value


def read_string(getter: Callable[..., int], *arguments: Any) -> str:
    """The text that one of PDFium's functions writes into a buffer, as UTF-16."""
    length = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    getter(*arguments, buffer, length)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")
