"""The only forms in which the registry accepts a document. `documents.privacy` alone makes them."""

from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple, Self

NAME_MASK = "█"
"""Stands for a whole name, address or other term, whatever its length."""

DIGIT_MASK = "_"


class RedactedText(str):
    """Text with no personal name, digit or e-mail address left in it."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class RedactedLine:
    """A line of text, with the place (points from the top left) and type of its first character."""

    text: RedactedText
    page: int
    x: float
    y: float
    font: str
    size: float
    added: bool = False
    """A signing or filing service put it there, so it says nothing of the template."""


@dataclass(frozen=True, slots=True)
class Picture:
    """An image on a page: its size in pixels, its box in points and a digest of its bytes."""

    page: int
    width: int
    height: int
    box: tuple[float, float, float, float]
    digest: str

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{**stored, "box": tuple(stored["box"])})


class Edition(NamedTuple):
    """A printed form code or SUSEP process number, as 16-bit digests of its kind and of the code itself."""

    kind: int
    code: int


@dataclass(frozen=True, slots=True)
class Summary:
    """The start of a document, redacted."""

    lines: tuple[RedactedLine, ...]
    metadata: tuple[tuple[str, RedactedText], ...] = ()
    pictures: tuple[Picture, ...] = ()
    scanned: bool = False
    """Its lines come from OCR."""
    editions: tuple[Edition, ...] = ()

    def __post_init__(self) -> None:
        texts = [line.text for line in self.lines] + [value for _, value in self.metadata]
        if not all(map(isinstance, texts, repeat(RedactedText))):
            raise TypeError("A summary holds only text that has been through documents.privacy.")

    @property
    def text(self) -> RedactedText:
        return RedactedText("\n".join([line.text for line in self.lines]))

    def own(self) -> Self:
        """Leave out the lines that signing or filing services added, unless there are no others."""
        lines = [line for line in self.lines if not line.added]
        return replace(self, lines=tuple(lines)) if 0 < len(lines) < len(self.lines) else self

    def to_json(self) -> dict[str, Any]:
        return {
            "lines": [
                [ln.text, ln.page, ln.x, ln.y, ln.font, ln.size, *[True] * ln.added] for ln in self.lines
            ],
            "metadata": [list(pair) for pair in self.metadata],
            "pictures": [picture.to_json() for picture in self.pictures],
            "scanned": self.scanned,
            "editions": [list(edition) for edition in self.editions],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Restore what `to_json` wrote."""
        return cls(
            tuple(RedactedLine(RedactedText(text), *rest) for text, *rest in stored["lines"]),
            tuple((key, RedactedText(value)) for key, value in stored["metadata"]),
            tuple(map(Picture.from_json, stored["pictures"])),
            stored.get("scanned", False),
            tuple(Edition(*edition) for edition in stored.get("editions", ())),
        )


def require_redacted(value: object, form: type[Summary | RedactedText]) -> None:
    if not isinstance(value, form):
        raise TypeError("The registry takes only what documents.privacy has redacted.")
