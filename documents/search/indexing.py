"""Reading every page into the index, a chunk at a time and after classification."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.files import readable_bytes
from documents.models import Coverage, Document, Passage, SearchEntry
from documents.reading import Kind, Reading, UnreadableError
from documents.reading.client import run_on_pdf
from documents.reading.limits import MAX_TEXT_CHARACTERS
from documents.search.index import EXTRA_PAGE, publish, store_pages
from documents.teaching import stored_reading

CHUNK_PAGES = 50
# A reading does not say whether it was cut, and cleaning shortens it.
_NEARLY_CUT = 0.95 * MAX_TEXT_CHARACTERS


@dataclass(frozen=True)
class Chunk:
    pages: list[tuple[int, str]]
    whole: bool
    next_page: int | None = None


def index_readings(readings: Sequence[tuple[Document, Reading]]) -> None:
    """Call in the transaction that stores the readings. One that is as it was is not indexed again."""
    rows = SearchEntry.objects.select_for_update().defer("words")
    entries = {entry.document_id: entry for entry in rows.filter(document__in=[d.pk for d, _r in readings])}
    changed = []
    for document, reading in readings:
        source = [reading.text, reading.problem, reading.page_count, document.scanned, document.kind]
        digest = hashlib.sha256(json.dumps(source).encode()).hexdigest()
        if (entry := entries.get(document.pk)) and digest != entry.digest:
            entry.digest, entry.coverage = digest, Coverage.NO_TEXT if reading.problem else Coverage.WAITING
            changed.append(entry)
            SearchEntry.objects.filter(pk=entry.pk).update(
                digest=digest, coverage=entry.coverage, next_page=1, has_gaps=False
            )
    Passage.objects.filter(entry__in=changed).exclude(page=EXTRA_PAGE).delete()
    INDEX.enqueue_all(entry.document_id for entry in changed if entry.coverage == Coverage.WAITING)
    for entry in changed:
        if entry.coverage == Coverage.NO_TEXT:
            publish(entry)


def _index_chunk(claim: Claim) -> None:
    waiting = SearchEntry.objects.filter(document=UUID(claim.subject), coverage=Coverage.WAITING)
    if (seen := waiting.select_related("document").defer("words").first()) is None:
        return
    chunk = _read_chunk(seen.document, seen.next_page)
    with claim.completing():
        entry = waiting.select_for_update().defer("words").filter(digest=seen.digest).first()
        if entry is None or entry.next_page != seen.next_page:
            return  # It was forgotten, or another job has taken over.
        store_pages(entry, chunk.pages)
        entry.has_gaps |= not chunk.whole
        if chunk.next_page:
            entry.next_page = chunk.next_page
            INDEX.enqueue(claim.subject)
        else:
            entry.coverage = Coverage.PARTIAL if entry.has_gaps else Coverage.COMPLETE
        entry.save()
        # Publishing rewrites the whole document's row, so the chunks between the first and last wait.
        if seen.next_page == 1 or not chunk.next_page:
            publish(entry)


def _read_chunk(document: Document, first: int) -> Chunk:
    if document.scanned or document.kind != Kind.PDF:
        return _stored_chunk(document, stored_reading(document) or Reading())
    last = first + CHUNK_PAGES - 1
    next_page = last + 1 if last < document.page_count else None
    try:
        pages = json.loads(run_on_pdf("page_texts", readable_bytes(document), first=first, last=last))
    except UnreadableError:
        known = _stored_chunk(document, stored_reading(document) or Reading()).pages
        return Chunk([page for page in known if first <= page[0] <= last], False, next_page)
    return Chunk([(page[0], page[1]) for page in pages], all(page[2] for page in pages), next_page)


def _stored_chunk(document: Document, reading: Reading) -> Chunk:
    lines = defaultdict(list)
    for line in reading.lines:
        lines[line.page].append(line.text)
    whole = len(lines) >= document.page_count if document.scanned else len(reading.text) < _NEARLY_CUT
    return Chunk([(page, "\n".join(texts)) for page, texts in lines.items()], whole and bool(lines))


INDEX = JobKind("index", _("Index a document's pages"), _index_chunk, queue="ocr", priority=-5)
