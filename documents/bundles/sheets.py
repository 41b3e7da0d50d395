"""What one page shows of its place in a document: numbering, paper, fonts and running lines."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.text import fold
from documents.reading import Line, Reading
from documents.reading.client import run_on_pdf
from models_registry.layout.features import words_of

MOST_PAGES = 300
MOST_SECONDS = 15
EDGE_LINES = 4

_PAGE = r"\b(?:pagina|page|pag|pg|folha|fls?|seite|hoja|sheet)\b[.:\s]*"
_NAMED = re.compile(rf"{_PAGE}(\d{{1,4}})(?:\s*(?:/|de|of|von|sur)\s*(\d{{1,4}}))?(?![\d/])")
_BARE = re.compile(r"[-\s]*(\d{1,3})(?:\s*(?:/|de|of)\s*(\d{1,3}))?[-\s]*")
_STYLE = re.compile(r"bold|italic|oblique|regular|roman|light|medium|psmt|mt|ps|[^a-z]")


class Number(NamedTuple):
    page: int
    total: int | None


@dataclass(frozen=True)
class Sheet:
    paper: tuple[float, float]  # The short side first, so that turning a page changes nothing.
    reading: Reading
    indexed: tuple[str, bool, bool] = ("", False, False)  # What the search index needs of the page.

    @cached_property
    def edges(self) -> list[Line]:
        downwards = sorted(self.reading.lines, key=lambda line: line.y)
        return downwards[: -EDGE_LINES - 1 : -1] + downwards[:EDGE_LINES]

    @cached_property
    def number(self) -> Number | None:
        """The printed page number. In the body, only "page 2 of 5" counts: "see page 2" is a reference."""
        edges = [fold(line.text) for line in self.edges]
        found = [
            *(m for m in _NAMED.finditer(fold(self.reading.text)) if m[2]),
            *(m for text in edges if (m := _NAMED.search(text))),
            *(m for text in edges[:2] + edges[EDGE_LINES:][:2] if (m := _BARE.fullmatch(text))),
        ]
        numbers = (Number(int(m[1]), int(m[2]) if m[2] else None) for m in found)
        return next((n for n in numbers if 0 < n.page <= (n.total or n.page)), None)

    @cached_property
    def words(self) -> set[str]:
        return set(words_of(self.reading.text))

    @cached_property
    def running(self) -> set[tuple[str, int]]:
        """The wording and height of the first and last lines."""
        return {(text, round(line.y / 8)) for line in self.edges if (text := " ".join(words_of(line.text)))}

    @cached_property
    def fonts(self) -> Counter[tuple[str, float]]:
        """Characters by font family and size."""
        counts: Counter[tuple[str, float]] = Counter()
        for line in self.reading.lines:
            counts[_STYLE.sub("", line.font.lower()), line.size] += len(line.text)
        return counts


def read_sheets(data: bytes) -> list[Sheet]:
    """Read a PDF's pages, up to `MOST_PAGES`, in a child process. Raises UnreadableError."""
    sheets = json.loads(run_on_pdf("read_sheets", data, most=MOST_PAGES, budget=MOST_SECONDS))
    return [
        Sheet(tuple(paper), Reading.from_json(reading), tuple(indexed)) for paper, reading, indexed in sheets
    ]
