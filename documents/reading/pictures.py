"""The images on a page, described without decoding them. Runs in the child."""

import ctypes
import hashlib
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.redacted import Picture
from documents.reading.limits import MAX_PAGE_OBJECTS
from documents.reading.lines import points
from documents.reading.quality import Box


def find_images(page: pdfium.PdfPage, left: float, top: float) -> Iterator[tuple[Any, Box]]:
    """Each image with its box: left, top, right and bottom, in points from the page's top left."""
    room = iter(range(MAX_PAGE_OBJECTS))
    count, get = raw.FPDFPage_CountObjects(page.raw), raw.FPDFPage_GetObject
    for item, matrix in _images(map(get, repeat(page.raw), range(count)), pdfium.PdfMatrix(), room):
        x0, y0, x1, y1 = matrix.on_rect(0, 0, 1, 1)
        yield item, (points(x0 - left), points(top - y1), points(x1 - left), points(top - y0))


def to_picture(image: Any, box: Box, page: int) -> Picture:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    length = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
    stream = ctypes.create_string_buffer(length)
    raw.FPDFImageObj_GetImageDataRaw(image, stream, length)
    return Picture(page, width.value, height.value, box, hashlib.sha256(stream).hexdigest()[:16])


def _images(
    objects: Iterator[Any], outer: pdfium.PdfMatrix, room: Iterator[int]
) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Each object looked at, inside forms too, uses up one of `room`."""
    kind_of, image, form = raw.FPDFPageObj_GetType, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM
    for item, _ in zip(objects, room, strict=False):
        kind = kind_of(item)
        if kind == image:
            yield item, _matrix(item).multiply(outer)
        elif kind == form:
            inner = map(raw.FPDFFormObj_GetObject, repeat(item), range(raw.FPDFFormObj_CountObjects(item)))
            yield from _images(inner, _matrix(item).multiply(outer), room)


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)
