"""Where a document's words are on its pages. A scanned page's come from OCR, in a job."""

import json
from collections.abc import Callable, Iterable, Mapping

from django.core.files.storage import default_storage

from documents.models import Document
from documents.reading.boxes import PageWords, Word, from_json
from documents.reading.client import run_on_pdf
from documents.reasons import AWAITING_OCR
from documents.storage.files import derived_folder, keep_derived, readable_bytes, reader_turn, stored_bytes

__all__ = ["AFTER_RECOGNITION", "PageWords", "Word", "page_words", "pages_words", "why_unread"]

AFTER_RECOGNITION: list[Callable[[Document], None]] = []
"""OCR has read one of the document's pages, or has failed to. Called inside a transaction."""


def why_unread(pages: Mapping[int, PageWords]) -> str:
    """The reason that some of the pages lack their words, or "". One that may pass comes first."""
    reasons = {page.unread for page in pages.values() if page.unread}
    return AWAITING_OCR if AWAITING_OCR in reasons else min(reasons, default="")


def page_words(document: Document, page: int) -> PageWords:
    """Pages count from 1. Raises UnreadableError."""
    return pages_words(document, [page])[page]


def pages_words(document: Document, pages: Iterable[int], *, wait: float = 0) -> dict[int, PageWords]:
    """As `page_words`. The pages not yet kept are read by a child process, in one call."""
    names = {page: f"{derived_folder(document)}/words-{page}.json" for page in pages}
    if missing := [page for page, name in names.items() if not default_storage.exists(name)]:
        with reader_turn():
            found = json.loads(run_on_pdf("words", readable_bytes(document), numbers=missing))
        for page, content in zip(missing, found, strict=True):
            keep_derived(document, names[page], json.dumps(content).encode())
    return {page: from_json(json.loads(stored_bytes(name))) for page, name in names.items()}
