"""The images and drawings on a page, described without decoding them. Runs in the child."""

import ctypes
import hashlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from core.redacted import Picture
from documents.reading import calls
from documents.reading.limits import MAX_PAGE_OBJECTS
from documents.reading.lines import points
from documents.reading.quality import Box, enclosing

_LARGE_FROM, _PIECE_FROM = 0.15, 0.04  # Of the page's surface. A scan shrunk to half its size has a quarter.
_SEAM = 3  # Points.
_MOST_OPEN_PIECES = 50
_OUTLINE_SEGMENTS = 600


def find_images(page: pdfium.PdfPage, left: float, top: float) -> Iterator[tuple[Any, Box]]:
    """Each image with its box: left, top, right and bottom, in points from the page's top left."""
    for item, outer in find_objects(page, raw.FPDF_PAGEOBJ_IMAGE):
        x0, y0, x1, y1 = _matrix(item).multiply(outer).on_rect(0, 0, 1, 1)
        yield item, (points(x0 - left), points(top - y1), points(x1 - left), points(top - y0))


def find_objects(page: pdfium.PdfPage, kind: int) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Each object of a kind, with the matrix of the forms that it is in."""
    objects = map(calls.page_object, repeat(page.raw), range(raw.FPDFPage_CountObjects(page.raw)))
    return _walk(objects, kind, pdfium.PdfMatrix(), iter(range(MAX_PAGE_OBJECTS)))


def has_outlines(page: pdfium.PdfPage) -> bool:
    """Whether the page's paths are enough to draw a dozen words."""
    segments = (raw.FPDFPath_CountSegments(item) for item, _ in find_objects(page, raw.FPDF_PAGEOBJ_PATH))
    return any(total >= _OUTLINE_SEGMENTS for total in accumulate(segments))


def large_picture(images: Sequence[Box], width: float, height: float) -> Box | None:
    """The box around a page's large images, if they could be a scan. Strips and tiles count as one image."""
    cut = ((max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)) for box in images)
    shown = sorted(filter(surface, cut), key=lambda box: (box[1], box[0]))
    if sum(map(surface, shown)) <= _LARGE_FROM * width * height:
        return None
    pieces: list[Box] = []
    for box in shown:
        touched = [piece for piece in pieces[-_MOST_OPEN_PIECES:] if _touch(piece, box)]
        for piece in touched:
            pieces.remove(piece)
        pieces.append(enclosing([box, *touched]))
    pieces = [piece for piece in pieces if surface(piece) >= _PIECE_FROM * width * height]
    return enclosing(pieces) if sum(map(surface, pieces)) > _LARGE_FROM * width * height else None


def surface(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def to_picture(image: Any, box: Box, page: int) -> Picture:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    length = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
    stream = ctypes.create_string_buffer(length)
    raw.FPDFImageObj_GetImageDataRaw(image, stream, length)
    return Picture(page, width.value, height.value, box, hashlib.sha256(stream).hexdigest()[:16])


def _touch(one: Box, other: Box) -> bool:
    return all(one[i] - _SEAM <= other[i + 2] and other[i] - _SEAM <= one[i + 2] for i in (0, 1))


def _walk(
    objects: Iterator[Any], wanted: int, outer: pdfium.PdfMatrix, room: Iterator[int]
) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Yield the wanted objects, those inside forms too. Each one looked at uses up one of `room`."""
    kind_of, form = calls.object_type, raw.FPDF_PAGEOBJ_FORM
    for item, _ in zip(objects, room, strict=False):
        kind = kind_of(item)
        if kind == wanted:
            yield item, outer
        elif kind == form:
            inner = map(calls.form_object, repeat(item), range(raw.FPDFFormObj_CountObjects(item)))
            yield from _walk(inner, wanted, _matrix(item).multiply(outer), room)


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)
