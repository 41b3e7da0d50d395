"""What a template is made of. Any text may hold `{placeholders}` naming the values of `values.py`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Insurer:
    name: str
    contact: str
    colour: str
    tint: str
    font: Literal["Helvetica", "Times"]
    look: Literal["band", "boxed", "ruled", "tinted"]
    logo_sides: int


@dataclass(frozen=True)
class Fields:
    """Rows of label -> value. A row's cells share its width; labels go above values unless `inline`."""

    heading: str
    rows: tuple[dict[str, str], ...]
    inline: bool = False


@dataclass(frozen=True)
class Coverages:
    """A table of the first few `items`, each with a limit and its part of the net premium."""

    heading: str
    columns: tuple[str, str, str]
    items: tuple[str, ...]


@dataclass(frozen=True)
class Clauses:
    """Paragraphs; each of the `optional` ones is printed in about half of the documents."""

    heading: str
    paragraphs: tuple[str, ...]
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Signatures:
    captions: tuple[str, ...]


@dataclass(frozen=True)
class Barcode:
    caption: str


@dataclass(frozen=True)
class PageBreak:
    pass


Block = Fields | Coverages | Clauses | Signatures | Barcode | PageBreak


@dataclass(frozen=True)
class Template:
    insurer: Insurer
    kind: str
    version: str
    title: str
    blocks: tuple[Block, ...]

    @property
    def names(self) -> tuple[str, str, str]:
        """The display name of each segment of the class path."""
        return (self.insurer.name, self.kind, self.version)
