"""Which of a page's characters show, found by drawing it with and without them. Runs in the child."""

import ctypes
import math
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from documents.reading.limits import MAX_PAGE_CHARACTERS
from documents.reading.nearby import near_pairs, spread
from documents.reading.pictures import find_objects

_SCALE, _MOST_PIXELS = 2, 4_000_000
_MOST_LAYERS = 5
_SHOWS_FROM, _INK_FROM = 8, 60  # Differences of shade, of 255.
_LAYER_CHARACTERS = 100
_CLIPPING = (raw.FPDF_TEXTRENDERMODE_FILL_CLIP, raw.FPDF_TEXTRENDERMODE_CLIP)
_AROUND = np.array([[-6], [-2], [6], [2]])  # Points.
_OUTWARDS = np.array([[-1], [-1], [1], [1]])
_NEAR = 8  # Points.
_STRIP = 16  # Rows of pixels, few enough to stay in the processor's cache.

Boxes = np.ndarray  # The rows are left, top, right and bottom, and each box is a column.


class _Marks(NamedTuple):
    """The characters that PDFium finds, spaces apart."""

    codes: np.ndarray
    x: np.ndarray
    y: np.ndarray
    contrast: np.ndarray  # Zero if it does not show.
    on_ink: np.ndarray


def contrasts(
    page: pdfium.PdfPage, texts: Sequence[str], origins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The contrast of the character at each origin, and whether it is hidden in a scan's OCR layer.

    Covered, clipped, white and invisible text has none, however that was brought about. The page must not be
    used afterwards, since its objects are switched off.
    """
    count = len(texts)
    if (marks := _marks(page)) is None:
        return np.ones(count), np.zeros(count, bool)
    own, near = near_pairs(origins, 1, 1, np.array([marks.x, marks.y]))
    close = (abs(marks.x[near] - origins[0, own]) < 1) & (abs(marks.y[near] - origins[1, own]) < 1)
    own, near = own[close], near[close]
    same = marks.codes[near] == np.array([ord(text[0]) for text in texts], int)[own]
    counted = same | ~_among(own[same], count)[own]
    own, near = own[counted], near[counted]
    contrast = np.where(_among(own, count), 0.0, 1.0)
    np.maximum.at(contrast, own, marks.contrast[near])
    contrast[np.array([text.isspace() for text in texts], bool)] = 1

    # A scan's own text is invisible, or lies under its picture.
    shown, read = np.count_nonzero(marks.contrast), marks.on_ink.sum()
    has_layer = 2 * read > len(marks.codes) - shown and read > min(shown, _LAYER_CHARACTERS)
    in_layer = (contrast == 0) & ((_among(own[marks.on_ink[near]], count) & has_layer) | (not shown))
    return np.where(in_layer, 1.0, contrast), in_layer


def _among(indexes: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(indexes, minlength=count) > 0


def _marks(page: pdfium.PdfPage) -> _Marks | None:
    width, height = page.get_size()
    scale = min(_SCALE, math.sqrt(_MOST_PIXELS / (width * height)))
    display = _to_display(page)
    texts, boxes = _objects(page, raw.FPDF_PAGEOBJ_TEXT, display)
    if not texts:
        return None
    # A picture takes longest to draw, and changes nothing where no text is near it.
    reach = boxes + (_NEAR + (boxes[3] - boxes[1]) / 4) * _OUTWARDS
    images, places = _objects(page, raw.FPDF_PAGEOBJ_IMAGE, display)
    apart = [item for item, place in zip(images, places.T, strict=True) if _is_apart(place, reach)]
    _switch([*apart, *texts], False)
    bare, found = _drawn(page, scale), []
    for layer in _layers(texts, boxes, width, height):
        _switch(layer, True)
        drawn = _drawn(page, scale)
        # PDFium leaves out a character that is printed over the same, so each layer is listed by itself.
        with closing(page.get_textpage()) as textpage:
            found.append(_judged(textpage, display, scale, drawn, bare))
        _switch(layer, False)
    return _Marks(*map(np.concatenate, zip(*found, strict=True)))


def _objects(page: pdfium.PdfPage, kind: int, display: pdfium.PdfMatrix) -> tuple[list[Any], Boxes]:
    """The page's objects of a kind, and where they are displayed."""
    items, boxes, edges = [], [np.zeros((4, 0))], [ctypes.c_float() for _ in range(4)]
    for outer, objects in groupby(find_objects(page, kind), itemgetter(1)):
        bounds = []
        for item, _outer in objects:
            raw.FPDFPageObj_GetBounds(item, *edges)
            items.append(item)
            bounds.append([edge.value for edge in edges])
        boxes.append(_moved(np.array(bounds).T, outer.multiply(display)))
    return items, np.concatenate(boxes, axis=1)


def _is_apart(box: np.ndarray, others: Boxes) -> bool:
    return bool(((others[:2] > box[2:, None]) | (others[2:] < box[:2, None])).any(0).all())


def _switch(items: Sequence[Any], on: bool) -> None:
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, on)


def _drawn(page: pdfium.PdfPage, scale: float) -> np.ndarray:
    """The page's own objects on white, as rows of blue, green and red. `render` is slow to fill its paper."""
    width, height = (math.ceil(side * scale) for side in page.get_size())
    pixels = np.full((height, width, 3), 255, np.uint8)
    memory = (ctypes.c_ubyte * pixels.size).from_buffer(pixels.data)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, buffer=memory)) as bitmap:
        raw.FPDF_RenderPageBitmap(bitmap.raw, page.raw, 0, 0, width, height, 0, 0)
    return pixels


def _layers(texts: Sequence[Any], boxes: Boxes, width: float, height: float) -> list[list[Any]]:
    """The text objects, in groups within which none lies over another."""
    layers: list[tuple[np.ndarray, list[Any]]] = []
    scale = min(1, 2_000 / max(width, height))
    shape = math.ceil(height * scale), math.ceil(width * scale)
    cores = _pixels(boxes, scale, 0, 0.2, shape).T.tolist()
    for item, (left, top, right, bottom) in zip(texts, cores, strict=True):
        free = next((one for one in layers if not np.count_nonzero(one[0][top:bottom, left:right])), None)
        if free is None and len(layers) < _MOST_LAYERS:
            layers.append((np.zeros(shape, bool), []))
        taken, layer = free or layers[-1]
        taken[top:bottom, left:right] = True
        layer.append(item)
    return [layer for _taken, layer in layers]


def _judged(
    textpage: pdfium.PdfTextPage,
    display: pdfium.PdfMatrix,
    scale: float,
    drawn: np.ndarray,
    bare: np.ndarray,
) -> _Marks:
    every = range(min(textpage.count_chars(), MAX_PAGE_CHARACTERS))
    codes = np.minimum(np.array(_ask(raw.FPDFText_GetUnicode, textpage, every), np.uint32), 0x10FFFF)
    printed = ~np.strings.isspace(codes.view("U1"))
    indexes, codes = np.flatnonzero(printed).tolist(), codes[printed]
    origins, edges = np.zeros((2, len(indexes))), np.zeros((4, len(indexes)))
    _ask(raw.FPDFText_GetCharOrigin, textpage, indexes, *origins)
    _ask(raw.FPDFText_GetCharBox, textpage, indexes, edges[0], edges[2], edges[1], edges[3])
    boxes = _moved(edges, display)
    taller = _pixels(boxes, scale, 0.15, -0.1, drawn.shape)
    change = _difference(drawn, bare, taller)

    # A neighbour's edge, or the tail of a letter that is covered, must not count.
    strongest = _extreme(np.maximum, change, _pixels(boxes, scale, 0.15, 0.2, change.shape))
    # A sign may be thin, or hollow like a colon.
    if signs := [at for at in np.flatnonzero(strongest < _SHOWS_FROM) if not chr(codes[at]).isalnum()]:
        strongest[signs] = _extreme(np.maximum, change, taller[:, signs])
    contrast, on_ink = strongest / 255, np.zeros(len(indexes), bool)
    if len(hidden := np.flatnonzero(strongest < _SHOWS_FROM)):
        paper = np.asarray(Image.frombytes("RGB", bare.shape[1::-1], bare.data, "raw", "BGR").convert("L"))
        around = _pixels(boxes[:, hidden] + _AROUND, scale, 0, 0, paper.shape)
        on_ink[hidden] = _extreme(np.maximum, paper, around) - _extreme(np.minimum, paper, around) > _INK_FROM
        contrast[hidden] = [_cannot_be_judged(textpage, indexes[at], boxes[:, at]) for at in hidden]
    x, y = display.on_point(*origins)
    return _Marks(codes, x, y, contrast, on_ink)


def _difference(drawn: np.ndarray, bare: np.ndarray, boxes: Boxes) -> np.ndarray:
    """Turn `drawn` into its difference from `bare`, in the strips that hold any of the boxes."""
    for strip in np.unique(spread(boxes[1] // _STRIP, (boxes[3] - 1) // _STRIP + 1)[1]).tolist():
        over, under = (image[strip * _STRIP : (strip + 1) * _STRIP] for image in (drawn, bare))
        np.subtract(np.maximum(over, under), np.minimum(over, under), out=over)
    return drawn


def _ask(function: Any, textpage: pdfium.PdfTextPage, indexes: Sequence[int], *rows: np.ndarray) -> list[int]:
    """Call PDFium for each character, and let it write its doubles straight into the rows.

    Bare addresses are passed, since checking typed pointers takes longer than the calls themselves.
    """
    form = ctypes.PYFUNCTYPE(ctypes.c_uint, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * len(rows))
    handle = ctypes.cast(textpage.raw, ctypes.c_void_p).value
    places = [range(row.ctypes.data, row.ctypes.data + row.nbytes, row.itemsize) for row in rows]
    return list(map(ctypes.cast(function, form), repeat(handle), indexes, *places))


def _cannot_be_judged(textpage: pdfium.PdfTextPage, index: int, box: np.ndarray) -> bool:
    """Its font has no shape for it on this machine, or it shows by masking a picture."""
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(textpage.raw, index))
    shapeless = box[2] - box[0] < 0.1 or box[3] - box[1] < 0.1
    return bool(mode in _CLIPPING or (shapeless and mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE))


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


def _moved(boxes: Boxes, matrix: pdfium.PdfMatrix) -> Boxes:
    corners = np.array([matrix.on_point(x, y) for x in boxes[::2] for y in boxes[1::2]])
    return np.concatenate([corners.min(0), corners.max(0)])


def _pixels(boxes: Boxes, scale: float, across: float, down: float, shape: tuple[int, ...]) -> Boxes:
    """The boxes in an image of this shape, less these shares at each side. Each keeps a pixel at least."""
    edges = np.where(np.isfinite(boxes), boxes * scale, 0)
    less, size = np.array([[across], [down]]) * (edges[2:] - edges[:2]), np.array([[shape[1]], [shape[0]]])
    starts = np.floor(edges[:2] + less).clip(0, size - 1)
    return np.concatenate([starts, np.ceil(edges[2:] - less).clip(starts + 1, size)]).astype(int)


def _extreme(pick: np.ufunc, image: np.ndarray, boxes: Boxes) -> np.ndarray:
    """The highest or the lowest shade in each box, of any colour."""
    left, top, right, bottom = boxes
    (line, pixel, *_colour), shades = image.strides, image.reshape(-1)
    box, row = spread(top, bottom)
    starts, ends = row * line + left[box] * pixel, row * line + right[box] * pixel
    # `reduceat` also runs from each end to the next start, unless that lies before it. No end may be the
    # image's own, so each row's last shade is taken apart.
    order = np.argsort(-starts)
    rows = shades[ends - 1]
    inner = pick.reduceat(shades, np.array([starts[order], ends[order] - 1]).T.ravel())[::2]
    rows[order] = pick(rows[order], inner)
    return pick.reduceat(rows, np.flatnonzero(np.diff(box, prepend=-1)))
