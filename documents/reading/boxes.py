"""A page's words with their boxes: plain data that can cross a process boundary as JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

UNSURE = 0.5
"""The confidence of a word that a person must look at."""


class Word(NamedTuple):
    """The box and the font's size are in points, from the top left of the page as it is displayed.

    The box of a skewed word is upright, and has the word's centre, length and height.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    confidence: float = 1.0  # Less for a word that may have been misread.
    angle: float = 0.0  # Degrees anticlockwise, from left-to-right to the way that it runs.
    recognised: bool = False  # By OCR, so its edges and size are estimates.

    def turned(self, degrees: float, x: float = 0, y: float = 0) -> "Word":
        """Where it lies once the page is turned anticlockwise about a point."""
        left, top, right, bottom = turn_box(self[1:5], degrees, x, y)
        return self._replace(left=left, top=top, right=right, bottom=bottom, angle=self.angle + degrees)

    def to_json(self) -> list[Any]:
        text, left, top, right, bottom, size, confidence, angle, recognised = self
        row = [text, round(left, 1), round(top, 1), round(right, 1), round(bottom, 1), round(size, 1)]
        if confidence == 1 and not angle and not recognised:
            return row
        rest = [round(confidence, 2), round(angle % 360, 2), recognised]
        return row if rest == [1, 0, 0] else row + rest


@dataclass(frozen=True)
class PageWords:
    """A page after rotation and cropping. Its words come in the order in which the file draws them."""

    width: float
    height: float
    words: tuple[Word, ...]
    unread: str = ""  # Why a scan's words are missing: `awaiting_ocr`, `ocr_unavailable` or `ocr_failed`.


def from_json(stored: Mapping[str, Any]) -> PageWords:
    return PageWords(stored["width"], stored["height"], tuple(Word(*word) for word in stored["words"]))


def turn_box(
    box: tuple[float, float, float, float], degrees: float, x: float = 0, y: float = 0
) -> tuple[float, float, float, float]:
    """Turn a box's centre anticlockwise about a point. Its sides turn by the nearest quarter."""
    left, top, right, bottom = box
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across, down = (left + right) / 2 - x, (top + bottom) / 2 - y
    x, y = x + across * cos + down * sin, y - across * sin + down * cos
    width, height = (bottom - top, right - left) if abs(sin) > abs(cos) else (right - left, bottom - top)
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
