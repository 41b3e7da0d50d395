"""The job that recognises a scanned page's words, and the files that keep its outcome."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.models import Document
from documents.reading import Problem, UnreadableError
from documents.reading.client import recognise_words
from documents.storage.files import derived_folder, keep_derived, readable_bytes, stored_bytes

AFTER_RECOGNITION: list[Callable[[Document], None]] = []
"""OCR has read one of the document's pages, or has failed to. Called inside a transaction."""

RETRY_SECONDS = 600
AWAITED_PAGES = 3  # Of one request, these go ahead of all other recognition.


def recognised(document: Document, page: int) -> dict[str, Any] | None:
    """The page as `boxes.from_json` takes it, once OCR has read it."""
    return _load(_words_name(document, page))


def failure(document: Document, page: int) -> dict[str, Any] | None:
    """The "reason" that OCR last failed on the page, and "at" what time."""
    return _load(_failure_name(document, page))


@transaction.atomic
def queue_pages(document: Document, pages: Sequence[int], *, awaited: bool) -> None:
    first = AWAITED_PAGES if awaited else 0
    RECOGNISE_AWAITED.enqueue_all(f"{document.pk}:{page}" for page in pages[:first])
    RECOGNISE_WORDS.enqueue_all(f"{document.pk}:{page}" for page in pages[first:])


def _words_name(document: Document, page: int) -> str:
    return f"{derived_folder(document)}/scanned-{page}.json"


def _failure_name(document: Document, page: int) -> str:
    return f"{derived_folder(document)}/unread-{page}.json"


def _load(name: str) -> dict[str, Any] | None:
    with suppress(FileNotFoundError):
        return json.loads(stored_bytes(name)) if default_storage.exists(name) else None
    return None


def _subject(subject: str) -> tuple[Document | None, int]:
    pk, _colon, page = subject.partition(":")
    return Document.objects.filter(pk=pk).first(), int(page)


def _recognise(claim: Claim) -> None:
    document, page = _subject(claim.subject)
    if document is None:
        return
    news = True
    if not default_storage.exists(name := _words_name(document, page)):
        try:
            keep_derived(document, name, recognise_words(readable_bytes(document), page))
            default_storage.delete(_failure_name(document, page))
        except UnreadableError as error:
            news = _keep_failure(document, page, error.problem)
    with claim.completing():
        for hook in AFTER_RECOGNITION if news else ():
            hook(document)


def _keep_failure(document: Document, page: int, problem: Problem) -> bool:
    """Store why a page is unread, and say whether the reason has changed."""
    reason = problem if problem is Problem.OCR_UNAVAILABLE else Problem.OCR_FAILED
    before, name = failure(document, page), _failure_name(document, page)
    default_storage.delete(name)
    keep_derived(document, name, json.dumps({"reason": reason, "at": time.time()}).encode())
    return before is None or before["reason"] != reason


def _give_up(subject: str) -> None:
    document, page = _subject(subject)
    with suppress(OSError):
        if document and _keep_failure(document, page, Problem.OCR_FAILED):
            for hook in AFTER_RECOGNITION:
                hook(document)


def _retry(claim: Claim) -> None:
    if document := Document.objects.filter(pk=claim.subject).first():
        with suppress(FileNotFoundError):
            names = default_storage.listdir(derived_folder(document))[1]
            pages = [
                int(name[7:-5]) for name in names if name.startswith("unread-") and name.endswith(".json")
            ]
            queue_pages(document, sorted(pages), awaited=False)


RECOGNISE_WORDS = JobKind(
    "recognise_words", _("Recognise a scanned page for its values"), _recognise, "ocr", 1, on_failure=_give_up
)
RECOGNISE_AWAITED = JobKind(
    "recognise_awaited", _("Recognise a scanned page for a lesson"), _recognise, "ocr", 3, on_failure=_give_up
)
RETRY_PAGES = JobKind("retry_pages", _("Send unread pages to recognition again"), _retry, "ocr", 1)
