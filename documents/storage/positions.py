"""Where a document's words are on its pages. A scanned page's come from OCR, in a job."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.core.files.storage import default_storage

from core.threads import wait_for
from documents.models import Document
from documents.reading.boxes import PageWords, Word, from_json
from documents.reading.client import run_on_pdf
from documents.reasons import AWAITING_OCR
from documents.storage import scanned_pages
from documents.storage.files import derived_folder, keep_derived, readable_bytes, reader_turn, stored_bytes
from documents.storage.scanned_pages import AFTER_RECOGNITION

__all__ = ["AFTER_RECOGNITION", "PageWords", "Word", "page_words", "pages_words", "why_unread"]

VERSION = 2
"""In the name of a page's file. Raise it when the reader gives other words, and pages are read again."""

_PAGES_A_CALL = 8  # So that dense pages stay within the reader's time limit.
_LOOK_EVERY = 0.25  # Seconds.


def why_unread(pages: Mapping[int, PageWords]) -> str:
    """The reason why some of the pages lack their words, or "". Waiting for OCR comes before any failure."""
    reasons = {page.unread for page in pages.values() if page.unread}
    return AWAITING_OCR if AWAITING_OCR in reasons else min(reasons, default="")


def page_words(document: Document, page: int) -> PageWords:
    """Return a page's words, without starting OCR. Pages count from 1. Raises UnreadableError."""
    return _current(document, page, _typed(document, [page])[page])


def pages_words(document: Document, pages: Iterable[int], *, wait: float = 0) -> dict[int, PageWords]:
    """Return several pages' words. A scanned page is sent to OCR, and is `unread` until that is done.

    Outside a transaction, a request may `wait` so many seconds for it.
    """
    typed = _typed(document, pages)
    found = {number: _current(document, number, page) for number, page in typed.items()}
    if due := [number for number, page in found.items() if page.unread and _is_due(document, number)]:
        scanned_pages.queue_pages(document, due, awaited=wait > 0)

    def refresh() -> dict[int, PageWords]:
        time.sleep(_LOOK_EVERY)
        awaited = [number for number in due if found[number].unread == AWAITING_OCR]
        found.update({number: _current(document, number, typed[number]) for number in awaited})
        return found

    return wait_for(found, refresh, lambda now: why_unread(now) != AWAITING_OCR, wait if due else 0)


def _typed(document: Document, pages: Iterable[int]) -> dict[int, dict[str, Any]]:
    """The pages' own text. Those not yet kept are read by a child process."""
    folder = derived_folder(document)
    names = {page: f"{folder}/words-v{VERSION}-{page}.json" for page in pages}
    absent = [page for page, name in names.items() if not default_storage.exists(name)]
    read = {}
    for start in range(0, len(absent), _PAGES_A_CALL):
        missing = absent[start : start + _PAGES_A_CALL]
        with reader_turn():
            found = json.loads(run_on_pdf("words", readable_bytes(document), numbers=missing))
        for page, content in zip(missing, found, strict=True):
            keep_derived(document, names[page], json.dumps(content).encode())
            default_storage.delete(f"{folder}/words-{page}.json")  # An earlier release's.
            read[page] = content
    return {page: read.get(page) or json.loads(stored_bytes(name)) for page, name in names.items()}


def _current(document: Document, number: int, typed: dict[str, Any]) -> PageWords:
    if not typed["scan"]:
        return from_json(typed)
    if recognised := scanned_pages.recognised(document, number):
        return from_json(recognised)
    failure = scanned_pages.failure(document, number)
    return replace(from_json(typed), unread=failure["reason"] if failure else AWAITING_OCR)


def _is_due(document: Document, number: int) -> bool:
    failure = scanned_pages.failure(document, number)
    return failure is None or time.time() - failure["at"] > scanned_pages.RETRY_SECONDS
