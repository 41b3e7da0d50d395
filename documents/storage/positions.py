"""Where a document's words are on its pages."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.core.files.storage import default_storage

from documents.models import Document
from documents.reading.client import run_on_pdf
from documents.storage.files import derived_folder, keep_derived, readable_bytes, reader_turn, stored_bytes


class Word(NamedTuple):
    """The box and the font's size are in points, from the top left of the page as it is displayed."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float


@dataclass(frozen=True)
class PageWords:
    """A page after rotation and cropping. Its words come in the order in which the file draws them."""

    width: float
    height: float
    words: tuple[Word, ...]


def page_words(document: Document, page: int) -> PageWords:
    """Pages count from 1. Raises UnreadableError."""
    return pages_words(document, [page])[page]


def pages_words(document: Document, pages: Iterable[int]) -> dict[int, PageWords]:
    """As `page_words`. The pages not yet kept are read by a child process, in one call."""
    names = {page: f"{derived_folder(document)}/words-{page}.json" for page in pages}
    if missing := [page for page, name in names.items() if not default_storage.exists(name)]:
        with reader_turn():
            found = json.loads(run_on_pdf("words", readable_bytes(document), numbers=missing))
        for page, content in zip(missing, found, strict=True):
            keep_derived(document, names[page], json.dumps(content).encode())
    return {page: _load(name) for page, name in names.items()}


def _load(name: str) -> PageWords:
    stored = json.loads(stored_bytes(name))
    return PageWords(stored["width"], stored["height"], tuple(Word(*word) for word in stored["words"]))
