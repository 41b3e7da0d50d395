"""Drawing what a page shows apart from its text, and guessing whether that is writing. Runs in the child."""

import math
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageChops, ImageFilter, ImageStat

from documents.reading import limits
from documents.reading.orientation import set_box
from documents.reading.pictures import find_objects
from documents.reading.quality import Box

_LONGEST_SIDE = 10_000
_GLANCE_SIDE = 1_100
_CONTRAST = 24  # Of 255, between ink and the paper around it.
_DARKEST_PAPER = 110
_SHADES, _LEAST_PAPER = 30, 0.65  # That share of a sheet lies within so many shades of its middle one.


def draw_page(
    document: pdfium.PdfDocument, number: int, area: Box | None, *, text: bool, side: int | None = None
) -> tuple[Image.Image, float]:
    """A grey image of a page or of its `area`, for OCR or with a longer `side`, and its dots an inch.

    An area counts as enlarged to fill the page, since a scan was shrunk to fit it.
    """
    with closing(document[number - 1]) as page:
        for item, _matrix in () if text else find_objects(page, raw.FPDF_PAGEOBJ_TEXT):
            raw.FPDFTextObj_SetTextRenderMode(item, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        box, whole = page.get_bbox(), page.get_size()
        set_box(page, area or box)
        zoom = min(full / part for full, part in zip(whole, page.get_size(), strict=True))
        width, height = (zoom * part for part in page.get_size())
        scale = side / max(width, height) if side else _ocr_scale(width, height)
        image = page.render(scale=scale * zoom, grayscale=True).to_pil().convert("L")
        set_box(page, box)
    return image, 72 * scale


def count_marks(document: pdfium.PdfDocument, number: int, area: Box | None) -> int:
    """Roughly the letters that are drawn on a page and are not in its text. A photograph has few or none."""
    image, _dpi = draw_page(document, number, area, text=False, side=_GLANCE_SIDE)
    paper = ImageStat.Stat(image).median[0]
    blank = sum(image.histogram()[max(paper - _SHADES, 0) : paper + _SHADES])
    if paper < _DARKEST_PAPER or blank < _LEAST_PAPER * image.width * image.height:
        return 0
    darker = ImageChops.subtract(image.filter(ImageFilter.BoxBlur(6)), image)
    ink = darker.point(lambda value: 255 * (value > _CONTRAST))
    # A stroke's top has ink below it, and none above or before it. So a speck has none, and a rule has one.
    tops = ImageChops.darker(ink, ImageChops.offset(ink, 0, -1))
    for step in ((1, 0), (1, 1), (0, 1), (-1, 1)):
        tops = ImageChops.subtract(tops, ImageChops.offset(ink, *step))
    return tops.histogram()[255]


def _ocr_scale(width: float, height: float) -> float:
    return min(
        # Some scanners and phones give a page the size of a stamp.
        max(limits.OCR_DPI / 72, 1_600 / max(width, height)),
        math.sqrt(limits.MAX_OCR_PIXELS / (width * height)),
        _LONGEST_SIDE / max(width, height),
    )
