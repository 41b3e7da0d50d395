"""The images on a page, described without decoding them. Runs in the child."""

import ctypes
import hashlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.redacted import Picture
from documents.reading.limits import MAX_PAGE_OBJECTS
from documents.reading.lines import points
from documents.reading.quality import Box


def find_images(page: pdfium.PdfPage, left: float, top: float) -> Iterator[tuple[Any, Box]]:
    """Each image with its box: left, top, right and bottom, in points from the page's top left."""
    objects = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page.raw)))
    for item, kind, outer in islice(_walk(objects, pdfium.PdfMatrix()), MAX_PAGE_OBJECTS):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            x0, y0, x1, y1 = _matrix(item).multiply(outer).on_rect(0, 0, 1, 1)
            yield item, (points(x0 - left), points(top - y1), points(x1 - left), points(top - y0))


def to_picture(image: Any, box: Box, page: int) -> Picture:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    length = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
    stream = ctypes.create_string_buffer(length)
    raw.FPDFImageObj_GetImageDataRaw(image, stream, length)
    return Picture(page, width.value, height.value, box, hashlib.sha256(stream).hexdigest()[:16])


def _walk(objects: Iterator[Any], outer: pdfium.PdfMatrix) -> Iterator[tuple[Any, int, pdfium.PdfMatrix]]:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        yield item, kind, outer
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = (raw.FPDFFormObj_GetObject(item, i) for i in range(raw.FPDFFormObj_CountObjects(item)))
            yield from _walk(inner, _matrix(item).multiply(outer))


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)
