"""One page: its text, its pictures, and whether the text is all that it says. Runs in the child."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import filterfalse

import pypdfium2 as pdfium

from core.redacted import Picture
from documents.reading import limits
from documents.reading.fields import read_fields
from documents.reading.ink import count_marks
from documents.reading.lines import PageText
from documents.reading.orientation import Frame, upright
from documents.reading.pictures import find_images, has_outlines, large_picture, surface, to_picture
from documents.reading.quality import STAMP_CHARACTERS, Box, in_margin, is_garbage, is_stamped_scan, length
from documents.reading.result import Line
from documents.reading.services import is_service_text

_LEAST_PICTURES = 0.03  # Of a page's surface: a till receipt has more, and most logos less.
_SAME_SHAPE = 0.12
_LAYER_CHARACTERS = 100
_MOST_ADDED_CHARACTERS = 1_500
_FEW_MARKS, _MANY_MARKS = 80, 200  # About a dozen words, and about thirty.


class Look(Enum):
    TEXT = auto()
    """What it says, if anything, is in its text."""
    SCAN = auto()
    """Only OCR can read it. Any text on it was added."""
    LAYER = auto()
    """A scan that came with its words."""
    EITHER = auto()
    """A scan, or text with an illustration: only its pixels can tell."""


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    pictures: list[Picture]
    characters: int
    """The length of its text before cleaning."""
    garbage: bool
    stamped_scan: bool
    number: int = 1
    look: Look = Look.TEXT
    body: list[Line] = field(default_factory=list)
    """The lines that may be its own: not the notes in its margins, nor a stamp on a scan."""
    area: Box | None = None
    """Where its large picture lies, in the stored page's coordinates."""

    @property
    def has_text(self) -> bool:
        return bool(self.lines or self.garbage) and not self.stamped_scan


def read_page(document: pdfium.PdfDocument, index: int, picture_room: int) -> Page:
    with closing(document[index]) as page, upright(page) as frame:
        number, left, top = index + 1, frame.left, frame.top
        text = PageText(page, number, left, top, frame.textpage)
        room = limits.MAX_PAGE_CHARACTERS - length(text.lines)
        values = read_fields(document, page, number, left, top, room, frame.turn)
        lines = text.lines + values
        images = list(find_images(page, left, top))
        boxes = [box for _, box in images]
        large = large_picture(boxes, frame.width, frame.height)
        garbage = is_garbage(text.text, text.unmapped_share())
        level = text.level_lines() if large else text.lines
        body = [line for line in level + values if not in_margin(line, frame.width, frame.height)]
        stamped = is_stamped_scan(lines, boxes, frame.width, frame.height) and not text.is_ocr_layer()
        if garbage:
            look, body = Look.SCAN, []
        elif large is None:
            look = Look.EITHER if _may_be_drawn(page, frame, body, boxes) else Look.TEXT
        elif layer := _ocr_layer(text):
            look, body, stamped = Look.LAYER, layer, False
        else:
            look = Look.SCAN if stamped or not lines else _look_with_picture(frame, lines, body, large)
            if look is Look.SCAN and is_service_text(body):
                body = []
        pictures = [to_picture(image, box, number) for image, box in images[:picture_room]]
        # Without text there is no note to cut off, and the rest of the page may hold more pictures.
        area = frame.stored(large) if large and lines and not garbage else None
        return Page(lines, pictures, len(text.text), garbage, stamped, number, look, body, area)


def shows_writing(document: pdfium.PdfDocument, page: Page) -> bool:
    """Whether a page seems to show words that its text lacks. It is drawn, which takes a while."""
    least = _MANY_MARKS if length(page.body) > STAMP_CHARACTERS else _FEW_MARKS
    return page.garbage or count_marks(document, page.number, page.area) >= least


def _ocr_layer(text: PageText) -> list[Line]:
    """The invisible lines, unless they are only a service's hidden mark."""
    hidden = text.invisible_lines()
    if not hidden:
        return []
    shown = list(filterfalse(set(hidden).__contains__, text.lines))
    if length(hidden) > length(shown):
        return hidden
    added = length(shown) <= _MOST_ADDED_CHARACTERS and is_service_text(shown)
    return hidden if added and length(hidden) >= _LAYER_CHARACTERS else []


def _look_with_picture(frame: Frame, lines: Sequence[Line], body: Sequence[Line], picture: Box) -> Look:
    left, top, right, bottom = picture
    quarter = (bottom - top) / 4
    over = [line for line in body if left <= line.x < right and top + quarter < line.y < bottom - quarter]
    added = is_service_text(body if length(body) > STAMP_CHARACTERS else lines)
    if length(over) > STAMP_CHARACTERS:  # A background, or a large stamp.
        return Look.EITHER if added else Look.TEXT
    if added:
        return Look.SCAN
    page_shaped = abs((right - left) / (bottom - top) * frame.height / frame.width - 1) < _SAME_SHAPE
    return Look.EITHER if page_shaped or length(body) <= STAMP_CHARACTERS else Look.TEXT


def _may_be_drawn(page: pdfium.PdfPage, frame: Frame, body: Sequence[Line], images: Sequence[Box]) -> bool:
    """Whether a page with no text of its own has enough on it for a small scan or for outlined letters."""
    if length(body) > STAMP_CHARACTERS and (len(body) > 12 or not is_service_text(body)):
        return False
    return sum(map(surface, images)) >= _LEAST_PICTURES * frame.width * frame.height or has_outlines(page)
