"""Turning a picture into the PDF that a scanner would have made of it. Runs in the child."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps

from documents.reading import limits
from documents.reading.opening import open_document
from documents.reading.photos import A4, as_scanned
from documents.reading.result import Problem, UnreadableError

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
Image.MAX_IMAGE_PIXELS = None  # Each page is checked here, before it is decoded.

_FORMATS = ("JPEG", "PNG", "TIFF", "HEIF")
_NO_PAGE = 0b101  # Bits of a TIFF frame's NewSubfileType: a reduced copy of a page, and a mask.
_SIDEWAYS = (5, 6, 7, 8)
_LEAST_DPI, _LEAST_SQUARE_DPI = 90, 100  # A fax has 204 by 98.
_NARROWEST_PAPER, _WIDEST_PAPER = 2, 12.5  # Inches: a till receipt, and A3.
_LONGEST_PAGE = 14_400  # Points.

Size = tuple[float, float]


def image_pdf(data: bytes) -> bytes:
    """Make a PDF of a picture's pixels alone: no EXIF, so no place, device or owner."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            first, *others = (_page_pdf(frame) for frame in _frames(file, data))
    except (UnreadableError, MemoryError):
        raise
    except Exception:  # The decoders raise a dozen kinds.
        raise UnreadableError(Problem.DAMAGED_IMAGE) from None
    return _joined(first, others) if others else first


def _frames(file: Any, data: bytes) -> Iterator[Any]:
    """The pages. Only a TIFF has several: other kinds' frames are previews, depth maps or an animation."""
    if file.format != "TIFF":
        yield file
        return
    with warnings.catch_warnings():
        # Where a file is cut within a page's tags, Pillow only warns, and takes that page for the last.
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
        numbers = _page_frames(Image.open(io.BytesIO(data), formats=["TIFF"]))
    for number in numbers:
        file.seek(number)
        yield file


def _page_frames(file: Any) -> list[int]:
    pages: list[int] = []
    for number in range(4 * limits.MAX_IMAGE_PAGES):
        try:
            file.seek(number)
        except EOFError:
            return pages or [0]
        if not file.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _NO_PAGE:
            pages.append(number)
        if len(pages) > limits.MAX_IMAGE_PAGES:
            break
    raise UnreadableError(Problem.IMAGE_TOO_LARGE)


def _page_pdf(frame: Any) -> bytes:
    orientation, from_camera = _exif_of(frame)
    (width, height), dpi = frame.size, frame.info.get("dpi") or (0, 0)
    image = _decoded(frame)
    if orientation in _SIDEWAYS:
        dpi = dpi[::-1]
    if frame.format != "TIFF":  # Pillow turns that itself.
        image.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(image, in_place=True)
        width, height = (height, width) if orientation in _SIDEWAYS else (width, height)
    paper = None if from_camera else _stated_paper(width, height, dpi)
    if paper is None:
        image = image if image.mode == "1" else as_scanned(image)
        paper = _covering_a4(*image.size)
    output = io.BytesIO()
    options = {"dpi": (72 * image.width / paper[0], 72 * image.height / paper[1])}
    coding = {} if image.mode == "1" else {"quality": 90}
    image.save(output, "PDF", creationDate=None, modDate=None, **options, **coding)
    return output.getvalue()


def _exif_of(frame: Any) -> tuple[int, bool]:
    """The orientation, and whether a camera took it. A HEIC's is always 1, since its decoder turns it."""
    try:
        exif = frame.getexif()
        orientation = int(exif.get(ExifTags.Base.Orientation, 1))
    except Exception:  # Editors often damage EXIF, and viewers still show the picture.
        return 1, False
    with suppress(Exception):
        return orientation, ExifTags.Base.ExposureTime in exif.get_ifd(ExifTags.IFD.Exif)
    return orientation, False


def _decoded(frame: Any) -> Image.Image:
    """A copy in black and white, grey or RGB, on white, with no spare pixels and no metadata."""
    shrink = math.sqrt(frame.width * frame.height / limits.KEPT_IMAGE_PIXELS)
    if frame.width * frame.height <= limits.MAX_JPEG_PIXELS and shrink > 1:
        # A JPEG can be decoded at a half or a quarter of its size, which suits a camera's spare pixels.
        frame.draft(None, (int(frame.width / shrink / 1.25), int(frame.height / shrink / 1.25)))
    if frame.width * frame.height > limits.MAX_IMAGE_PIXELS or max(frame.size) > limits.MAX_IMAGE_SIDE:
        raise UnreadableError(Problem.IMAGE_TOO_LARGE)
    frame.load()
    image: Image.Image = frame
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image, np.float32)
        image = Image.fromarray((values * (255 / max(float(values.max()), 1))).clip(0, 255).astype(np.uint8))
    elif image.has_transparency_data:
        ink = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
        image = Image.new(ink.mode[:-1], ink.size, "white")
        image.paste(ink, mask=ink)
    elif image.mode not in ("1", "L", "RGB"):
        image = image.convert("RGB")
    shrink = math.sqrt(image.width * image.height / limits.KEPT_IMAGE_PIXELS)
    if shrink > 1 and image.mode != "1":
        image = image.resize((math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
    else:
        image = image.copy()
    image.info = {}
    return image


def _stated_paper(width: int, height: int, dpi: Size) -> Size | None:
    """The size in points that a scanner or a fax gave it. Phones and screens claim 72 or 96 dots an inch."""
    across, down = map(float, dpi)
    if not (across >= _LEAST_DPI and down >= _LEAST_DPI) or across == down < _LEAST_SQUARE_DPI:
        return None
    paper = (72 * width / across, 72 * height / down)
    fits = _NARROWEST_PAPER <= min(paper) / 72 <= _WIDEST_PAPER and max(paper) <= _LONGEST_PAGE
    return paper if fits else None


def _covering_a4(width: int, height: int) -> Size:
    short, long = sorted((width, height))
    scale = min(max(A4[0] / short, A4[1] / long), _LONGEST_PAGE / long)
    return max(width * scale, 1), max(height * scale, 1)


def _joined(first: bytes, others: list[bytes]) -> bytes:
    output = io.BytesIO()
    with open_document(first) as document:
        for other in others:
            with open_document(other) as page:
                document.import_pages(page)
        document.save(output)
    return output.getvalue()
