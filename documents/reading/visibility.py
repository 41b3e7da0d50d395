"""Which of a page's characters show, found by drawing it with and without them. Runs in the child."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops

from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.pictures import find_objects

_SCALE, _MOST_PIXELS = 2, 4_000_000
_MOST_LAYERS = 5
_SHOWS_FROM, _INK_FROM = 8, 60  # Differences of shade, of 255.
_LAYER_CHARACTERS = 100
_CLIPPING = (raw.FPDF_TEXTRENDERMODE_FILL_CLIP, raw.FPDF_TEXTRENDERMODE_CLIP)

PixelBox = tuple[int, int, int, int]


class _Mark(NamedTuple):
    text: str
    x: float
    y: float
    contrast: float  # Zero if it does not show.
    on_ink: bool


class Visibility:
    """Covered, clipped, white and invisible text does not show, however that was brought about."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        """The page must not be used afterwards, since its objects are switched off."""
        marks = list(_marks(page))
        hidden = [mark for mark in marks if not mark.contrast]
        read = sum(mark.on_ink for mark in hidden)
        # A scan's own text is invisible, or lies under its picture.
        self.has_layer = len(hidden) == len(marks) or (
            2 * read > len(hidden) and read > min(len(marks) - len(hidden), _LAYER_CHARACTERS)
        )
        self._blank = len(hidden) == len(marks)
        self._at: dict[tuple[int, int], list[_Mark]] = defaultdict(list)
        for mark in marks:
            self._at[round(mark.x), round(mark.y)].append(mark)

    def contrast(self, text: str, x: float, y: float) -> float | None:
        """Of the character with this origin, in points from the top left. None for one of an OCR layer."""
        near = (self._at.get((round(x) + i, round(y) + j), ()) for i in (-1, 0, 1) for j in (-1, 0, 1))
        marks = [mark for some in near for mark in some if abs(mark.x - x) < 1 and abs(mark.y - y) < 1]
        marks = [mark for mark in marks if mark.text == text[:1]] or marks
        if (contrast := max((mark.contrast for mark in marks), default=1.0)) or not self.has_layer:
            return contrast
        return None if self._blank or any(mark.on_ink for mark in marks) else 0.0


def _marks(page: pdfium.PdfPage) -> Iterator[_Mark]:
    width, height = page.get_size()
    scale = min(_SCALE, math.sqrt(_MOST_PIXELS / (width * height)))
    display = _to_display(page)
    layers = _layers(page, display)

    def drawn() -> Image.Image:
        image: Image.Image = page.render(scale=scale, draw_annots=False, may_draw_forms=False).to_pil()
        return image.convert("RGB")

    for item in (item for layer in layers for item in layer):
        raw.FPDFPageObj_SetIsActive(item, False)
    bare = drawn()
    paper = bare.convert("L")
    for layer in layers:
        for item in layer:
            raw.FPDFPageObj_SetIsActive(item, True)
        red, green, blue = ImageChops.difference(drawn(), bare).split()
        change = ImageChops.lighter(ImageChops.lighter(red, green), blue)
        # PDFium leaves out a character that is printed over the same, so each layer is listed by itself.
        with closing(page.get_textpage()) as textpage:
            yield from _judged(textpage, display, scale, change, paper)
        for item in layer:
            raw.FPDFPageObj_SetIsActive(item, False)


def _layers(page: pdfium.PdfPage, display: pdfium.PdfMatrix) -> list[list[Any]]:
    """The text objects, in groups within which none lies over another."""
    layers: list[tuple[Image.Image, list[Any]]] = []
    width, height = page.get_size()
    scale = min(1, 2_000 / max(width, height))
    edges = [ctypes.c_float() for _ in range(4)]
    for item, outer in find_objects(page, raw.FPDF_PAGEOBJ_TEXT):
        raw.FPDFPageObj_GetBounds(item, *edges)
        box = _inner(outer.multiply(display).on_rect(*(edge.value for edge in edges)), scale, 0, 0.2)
        box = _clamped(box, math.ceil(width * scale), math.ceil(height * scale))
        free = next((layer for layer in layers if not layer[0].crop(box).getbbox()), None)
        if free is None and len(layers) < _MOST_LAYERS:
            layers.append((Image.new("1", (math.ceil(width * scale), math.ceil(height * scale))), []))
        taken, items = free or layers[-1]
        taken.paste(1, box)
        items.append(item)
    return [items for _taken, items in layers]


def _judged(
    textpage: pdfium.PdfTextPage,
    display: pdfium.PdfMatrix,
    scale: float,
    change: Image.Image,
    paper: Image.Image,
) -> Iterator[_Mark]:
    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(min(textpage.count_chars(), MAX_PAGE_CHARACTERS)):
        text = chr(min(raw.FPDFText_GetUnicode(textpage.raw, index), 0x10FFFF))
        if text.isspace():
            continue
        raw.FPDFText_GetCharOrigin(textpage.raw, index, x, y)
        box = display.on_rect(*textpage.get_charbox(index))
        # A neighbour's edge, or the tail of a letter that is covered, must not count.
        core = change.crop(_clamped(_inner(box, scale, 0.15, 0.2), *change.size))
        strongest = _extremes(core)[1]
        if strongest < _SHOWS_FROM and not text.isalnum():  # Thin, or hollow like a colon.
            strongest = _extremes(change.crop(_clamped(_inner(box, scale, 0.15, -0.1), *change.size)))[1]
        contrast, on_ink = strongest / 255 if strongest >= _SHOWS_FROM else 0.0, False
        if not contrast:
            around = (box[0] - 6, box[1] - 2, box[2] + 6, box[3] + 2)
            darkest, lightest = _extremes(paper.crop(_clamped(_inner(around, scale, 0, 0), *paper.size)))
            on_ink = lightest - darkest > _INK_FROM
            contrast = 1.0 if _cannot_be_judged(textpage, index, box) else 0.0
        across, down = display.on_point(x.value, y.value)
        yield _Mark(text, across, down, contrast, on_ink)


def _cannot_be_judged(textpage: pdfium.PdfTextPage, index: int, box: tuple[float, ...]) -> bool:
    """Its font has no shape for it on this machine, or it shows by masking a picture."""
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(textpage.raw, index))
    shapeless = box[2] - box[0] < 0.1 or box[3] - box[1] < 0.1
    return mode in _CLIPPING or (shapeless and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _to_display(page: pdfium.PdfPage) -> pdfium.PdfMatrix:
    """From the stored page's coordinates to points from the top left of the displayed one."""
    left, bottom, right, top = page.get_bbox()
    matrices = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return pdfium.PdfMatrix(*matrices[page.get_rotation()])


def _inner(box: tuple[float, ...], scale: float, across: float, down: float) -> PixelBox:
    """The pixels of a box, less these shares at each side."""
    left, top, right, bottom = (edge * scale if math.isfinite(edge) else 0 for edge in box)
    x, y = across * (right - left), down * (bottom - top)
    return math.floor(left + x), math.floor(top + y), math.ceil(right - x), math.ceil(bottom - y)


def _clamped(box: PixelBox, width: int, height: int) -> PixelBox:
    left, top = min(max(box[0], 0), width - 1), min(max(box[1], 0), height - 1)
    return left, top, min(max(box[2], left + 1), width), min(max(box[3], top + 1), height)


def _extremes(image: Image.Image) -> tuple[int, int]:
    shades = image.tobytes()
    return min(shades), max(shades)
