"""Reading every page into the index, after classification: its text a chunk at a time, then its scans."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.fulltext.index import (
    EXTRA_PAGE,
    ORIGIN_PAGE,
    PROPERTIES_PAGE,
    locked_entry,
    publish,
    store_pages,
)
from documents.fulltext.properties import INDEX_PROPERTIES, properties_of
from documents.models import Coverage, Document, Passage, SearchEntry
from documents.reading import PAGED, Problem, Reading, UnreadableError
from documents.reading.client import recognise_page, run_on_pdf
from documents.reading.limits import MAX_TEXT_CHARACTERS
from documents.reading.result import OCR_PROBLEMS
from documents.storage.files import readable_bytes
from documents.teaching import stored_reading

CHUNK_PAGES = 50
MOST_SCANS = 500
"""The pages of one document that OCR looks at."""
SCAN_SECONDS = 10  # Then the job goes to the back of its queue, and a new scan gets its turn.
# A reading does not say whether it was cut, and cleaning shortens it.
_NEARLY_CUT = 0.95 * MAX_TEXT_CHARACTERS
_OPEN_WITHOUT_TEXT = (Problem.XFA_FORM, Problem.PORTFOLIO, Problem.TOO_MANY_PAGES, Problem.NO_TEXT)


@dataclass(frozen=True)
class Chunk:
    pages: list[tuple[int, str]]
    whole: bool
    next_page: int | None = None
    scans: Sequence[int] = ()
    """The pages that may show words which OCR has not read."""


def index_readings(readings: Sequence[tuple[Document, Reading]]) -> None:
    """Call in the transaction that stores the readings. One that is as it was is not indexed again."""
    rows = SearchEntry.objects.select_for_update().defer("words")
    entries = {entry.document_id: entry for entry in rows.filter(document__in=[d.pk for d, _r in readings])}
    changed = []
    for document, reading in readings:
        source = [
            _texts_by_page(reading),
            reading.problem,
            reading.page_count,
            document.scanned,
            document.kind,
        ]
        digest = hashlib.sha256(json.dumps(source).encode()).hexdigest()
        if (entry := entries.get(document.pk)) and digest != entry.digest:
            # Where OCR could not read the first pages, the others may still have words.
            readable = reading.problem in (None, *OCR_PROBLEMS)
            entry.digest, entry.coverage = digest, Coverage.WAITING if readable else Coverage.NO_TEXT
            changed.append(entry)
            row = SearchEntry.objects.filter(pk=entry.pk)
            row.update(digest=digest, coverage=entry.coverage, next_page=1, has_gaps=False, scans_left=None)
            if reading.problem in _OPEN_WITHOUT_TEXT:
                row.update(properties_due=True)
                INDEX_PROPERTIES.enqueue()
    Passage.objects.filter(entry__in=changed).exclude(page__in=(EXTRA_PAGE, ORIGIN_PAGE)).delete()
    INDEX.enqueue_all(entry.document_id for entry in changed if entry.coverage == Coverage.WAITING)
    for entry in changed:
        if entry.coverage == Coverage.NO_TEXT:
            publish(entry)


def stopped_scans() -> QuerySet[SearchEntry]:
    """The entries with pages that were left for want of Tesseract."""
    return SearchEntry.objects.filter(coverage=Coverage.PARTIAL, scans_left__0__isnull=False)


def has_stopped_scans(document: Document) -> bool:
    return stopped_scans().filter(document=document).exists()


def resume_scans(documents: QuerySet[Document]) -> set[UUID]:
    """Go on with the documents' stopped scans, and give the ids of those that had any."""
    stopped = stopped_scans().filter(document__in=documents)
    ids = set(stopped.values_list("document", flat=True))
    stopped.update(coverage=Coverage.WAITING)
    INDEX_SCANS.enqueue_all(ids)
    return ids


def _waiting(claim: Claim) -> QuerySet[SearchEntry]:
    return SearchEntry.objects.filter(document=UUID(claim.subject), coverage=Coverage.WAITING).defer("words")


def _locked_if_unchanged(claim: Claim, seen: SearchEntry) -> SearchEntry | None:
    """None if it was forgotten, or another job has taken over."""
    entry = locked_entry(seen.document)
    progress = attrgetter("coverage", "digest", "next_page", "scans_left")
    return entry if entry and progress(entry) == progress(seen) else None


def _has_only_scans_left(entry: SearchEntry) -> bool:
    return bool(entry.scans_left) and entry.next_page > entry.document.page_count


def _index_chunk(claim: Claim) -> None:
    if (seen := _waiting(claim).select_related("document").first()) is None:
        return
    if _has_only_scans_left(seen):
        with claim.completing():
            INDEX_SCANS.enqueue(claim.subject)
        return
    chunk = _read_chunk(seen.document, seen.next_page)
    with claim.completing():
        if (entry := _locked_if_unchanged(claim, seen)) is None:
            return
        store_pages(entry, chunk.pages)
        scans = [*(entry.scans_left or []), *chunk.scans]
        entry.scans_left = scans[:MOST_SCANS]
        entry.has_gaps |= not chunk.whole or len(scans) > MOST_SCANS
        entry.next_page = chunk.next_page or seen.document.page_count + 1
        if chunk.next_page:
            INDEX.enqueue(claim.subject)
        else:
            _go_on_with_scans(entry)
        entry.save()
        # Publishing rewrites the whole document's row, so the chunks between the first and last wait.
        if seen.next_page == 1 or not chunk.next_page:
            publish(entry)


def _index_scans(claim: Claim) -> None:
    seen = _waiting(claim).select_related("document").first()
    if seen is None or not _has_only_scans_left(seen):
        return
    texts, available = _recognise_some(readable_bytes(seen.document), seen.scans_left or [])
    with claim.completing():
        if (entry := _locked_if_unchanged(claim, seen)) is None:
            return
        typed = dict(entry.passages.filter(page__in=texts).values_list("page", "text"))
        store_pages(
            entry, [(page, _joined(text, typed.get(page, ""))) for page, text in texts.items() if text]
        )
        entry.scans_left = [page for page in entry.scans_left or [] if page not in texts]
        entry.has_gaps |= None in texts.values()
        if available:
            _go_on_with_scans(entry)
        else:
            entry.coverage = Coverage.PARTIAL
        entry.save()
        if any(texts.values()):
            publish(entry)


def _go_on_with_scans(entry: SearchEntry) -> None:
    if entry.scans_left:
        INDEX_SCANS.enqueue(entry.document_id)
    else:
        entry.coverage = Coverage.PARTIAL if entry.has_gaps else Coverage.COMPLETE


def _recognise_some(data: bytes, pages: Sequence[int]) -> tuple[dict[int, str | None], bool]:
    """The text of the first pages, with None where OCR failed, and whether Tesseract is there."""
    texts: dict[int, str | None] = {}
    ends = time.monotonic() + SCAN_SECONDS
    for page in pages:
        try:
            texts[page] = recognise_page(data, page)
        except UnreadableError as error:
            if error.problem is Problem.OCR_UNAVAILABLE:
                return texts, False
            texts[page] = None
        if time.monotonic() > ends:
            break
    return texts, True


def _read_chunk(document: Document, first: int) -> Chunk:
    reading = stored_reading(document) or Reading()
    chunk = _read_pages(document, reading, first)
    if first > 1:
        return chunk
    found = properties_of(document, reading)
    return replace(
        chunk, pages=[*chunk.pages, (PROPERTIES_PAGE, found.text)], whole=chunk.whole and found.whole
    )


def _read_pages(document: Document, reading: Reading, first: int) -> Chunk:
    stored = _texts_by_page(reading)
    if document.kind not in PAGED:
        return Chunk(list(stored.items()), bool(stored) and len(reading.text) < _NEARLY_CUT)
    last = first + CHUNK_PAGES - 1
    next_page = last + 1 if last < document.page_count else None
    try:
        pages = json.loads(run_on_pdf("page_texts", readable_bytes(document), first=first, last=last))
    except UnreadableError:
        return Chunk([page for page in stored.items() if first <= page[0] <= last], False, next_page)
    recognised = stored if reading.scanned else {}
    return Chunk(
        [(page, _joined(recognised.get(page, ""), text)) for page, text, _whole, _scan in pages],
        all(whole for _page, _text, whole, _scan in pages) and reading.problem is not Problem.OCR_NO_WORDS,
        next_page,
        [page for page, _text, _whole, scan in pages if scan and page not in recognised],
    )


def _texts_by_page(reading: Reading) -> dict[int, str]:
    lines = defaultdict(list)
    for line in reading.lines + reading.left_out:
        lines[line.page].append(line.text)
    return {page: "\n".join(texts) for page, texts in lines.items()}


def _joined(recognised: str, typed: str) -> str:
    """A page's scanned lines, then its typed ones. A reading may already hold some of those."""
    known = set(typed.splitlines())
    return "\n".join([*(line for line in recognised.splitlines() if line not in known), typed]).strip()


INDEX = JobKind("index", _("Index a document's pages"), _index_chunk, queue="ocr", priority=-5)
INDEX_SCANS = JobKind(
    "index_scans", _("Recognise scanned pages for search"), _index_scans, queue="ocr", priority=-7
)
