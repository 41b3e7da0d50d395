"""What reading a file gives: plain data that can cross a process boundary as JSON."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import starmap
from typing import Any, Self

from core.redacted import Picture


class Problem(StrEnum):
    """Why a file cannot be matched. The values are public reason codes."""

    EMPTY_FILE = "empty_file"
    NOT_A_PDF = "not_a_pdf"
    DAMAGED = "damaged"
    UNSUPPORTED_IMAGE = "unsupported_image"
    DAMAGED_IMAGE = "damaged_image"
    IMAGE_TOO_LARGE = "image_too_large"
    DAMAGED_ENVELOPE = "damaged_envelope"
    DETACHED_SIGNATURE = "detached_signature"
    ENCRYPTED_ENVELOPE = "encrypted_envelope"
    ENVELOPE_WITHOUT_PDF = "envelope_without_pdf"
    PASSWORD_NEEDED = "password_needed"
    XFA_FORM = "xfa_form"
    PORTFOLIO = "portfolio"
    NO_TEXT_LAYER = "no_text_layer"
    UNUSABLE_TEXT = "unusable_text"
    TOO_MANY_PAGES = "too_many_pages"
    TOO_COMPLEX = "too_complex"
    WRONG_CONTENT = "wrong_content"
    NO_TEXT = "no_text"
    OCR_UNAVAILABLE = "ocr_unavailable"
    OCR_FAILED = "ocr_failed"
    OCR_NO_WORDS = "ocr_no_words"


NEEDS_OCR = (Problem.NO_TEXT_LAYER, Problem.UNUSABLE_TEXT)
OCR_PROBLEMS = (Problem.OCR_UNAVAILABLE, Problem.OCR_FAILED, Problem.OCR_NO_WORDS)


class UnreadableError(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.value)
        self.problem = problem


@dataclass(slots=True, unsafe_hash=True)
class Line:
    """A line of text, with the place (points from the top left) and type of its first character.

    Pages count from 1. Never change a line: it is left unfrozen only to be quicker to build.
    """

    text: str
    page: int = 1
    x: float = 0.0
    y: float = 0.0
    font: str = ""
    size: float = 0.0


@dataclass(frozen=True, slots=True)
class Reading:
    """The start of a document as it is printed, personal data included."""

    lines: tuple[Line, ...] = ()
    metadata: tuple[tuple[str, str], ...] = ()
    pictures: tuple[Picture, ...] = ()
    page_count: int = 0
    problem: Problem | None = None
    scanned: bool = False
    """Its lines come from OCR, so words may be misread, places are rough and fonts unknown."""
    left_out: tuple[Line, ...] = ()
    """What OCR took for a service's, or a letter's headers and footers. It is searched, and never matched."""

    @property
    def needs_ocr(self) -> bool:
        return self.problem in NEEDS_OCR

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def to_json(self) -> dict[str, Any]:
        return {
            "lines": _rows(self.lines),
            "metadata": [list(pair) for pair in self.metadata],
            "pictures": [picture.to_json() for picture in self.pictures],
            "page_count": self.page_count,
            "problem": self.problem,
            "scanned": self.scanned,
            "left_out": _rows(self.left_out),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            tuple(starmap(Line, stored["lines"])),
            tuple((key, value) for key, value in stored["metadata"]),
            tuple(map(Picture.from_json, stored["pictures"])),
            stored["page_count"],
            Problem(stored["problem"]) if stored["problem"] else None,
            stored.get("scanned", False),
            tuple(starmap(Line, stored.get("left_out", ()))),
        )


def _rows(lines: tuple[Line, ...]) -> list[list[Any]]:
    return [[line.text, line.page, line.x, line.y, line.font, line.size] for line in lines]
