"""Telling a message's logos, banners and tracking pixels from the photos that were sent in it."""

import io
import re
from contextlib import suppress

from PIL import Image

from documents.reading.letters import Part

ICON_SIDE = 200
"""No document can be read in an image whose longer side is at most this."""
PAGE_SIDE = 400
"""An image in the body may be a document if its shorter side has this many pixels."""
BANNER_SHAPE = 2.5
SHOWN_SMALL = 250

_CAMERA_TAGS = (0x010F, 0x0110)
# A forwarded signature's images arrive as plain attachments, under the names that their program gave them.
_BODY_NAME = re.compile(r"image\d{3}\b|outlook-|~wrd\d|.*(?:logo|assinatura|signature|banner)", re.IGNORECASE)
_IMAGE_TAG = re.compile(r"<img\b[^<>]{0,4000}", re.IGNORECASE)
_CONTENT_ID = re.compile(r"cid:([^\"'\s>]+)", re.IGNORECASE)
_SIDE = re.compile(
    r"""(?<![\w-])(width|height)\s*[=:]\s*["']?(\d{1,5})(?:px)?(?=["';\s/]|$)""", re.IGNORECASE
)


def shown_sides(html: str) -> dict[str, int | None]:
    """For each image that the body shows, by its Content-ID, its longest stated side in pixels."""
    return {
        found[1]: max((int(pixels) for _side, pixels in _SIDE.findall(tag)), default=None)
        for tag in _IMAGE_TAG.findall(html)
        if (found := _CONTENT_ID.search(tag))
    }


def is_decoration(part: Part, shown: dict[str, int | None]) -> bool:
    """Being inline or having a Content-ID proves nothing: phones send photos so. A doubt keeps the image."""
    in_body = part.inline or part.content_id in shown or bool(_BODY_NAME.match(part.name))
    if part.media_type == "image/svg+xml":
        return in_body
    with (
        suppress(Exception),
        Image.open(io.BytesIO(part.data), formats=("JPEG", "PNG", "GIF", "BMP", "WEBP")) as image,
    ):
        width, height = image.size
        if max(width, height) <= ICON_SIDE:
            return True
        # A PNG's getexif would decode all of it.
        if not in_body or (image.format in ("JPEG", "MPO") and _is_photo(image)):
            return False
        small = (shown.get(part.content_id) or SHOWN_SMALL + 1) <= SHOWN_SMALL and max(width, height) < 1500
        narrow = min(width, height) < PAGE_SIDE and height < 1.5 * PAGE_SIDE  # A till slip is long.
        return small or narrow or (width >= BANNER_SHAPE * height and height < 1.5 * PAGE_SIDE)
    return False


def _is_photo(image: Image.Image) -> bool:
    """It names its camera, or has the shape of a phone's photo that was shrunk for sending."""
    short, long = sorted(image.size)
    return any(tag in image.getexif() for tag in _CAMERA_TAGS) or (short >= 240 and 4 * short == 3 * long)
