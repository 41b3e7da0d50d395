"""Reading every page into the index, after classification: its text a chunk at a time, then its scans."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.batches import update_rows, while_there_is_time
from core.jobs import Claim, JobKind
from documents.fulltext.index import (
    EXTRA_PAGE,
    ORIGIN_PAGE,
    PROPERTIES_PAGE,
    locked_entries,
    passages_of,
    publish,
    publish_all,
    store_pages,
    store_passages,
)
from documents.fulltext.properties import INDEX_PROPERTIES, properties_of
from documents.models import Coverage, Document, Passage, SearchEntry
from documents.reading import PAGED, Problem, Reading, UnreadableError
from documents.reading.client import recognise_pages, run_on_pdf
from documents.reading.limits import MAX_TEXT_CHARACTERS
from documents.reading.result import OCR_PROBLEMS
from documents.storage.files import readable_bytes

CHUNK_PAGES = 50
TOGETHER = 40
MOST_SCANS = 500
"""The pages of one document that OCR looks at."""
SCANS_TOGETHER = 4  # Pages that share one start of Tesseract.
SCAN_SECONDS = 10  # Then the job goes to the back of its queue, and a new scan gets its turn.
# A reading does not say whether it was cut, and cleaning shortens it.
_NEARLY_CUT = 0.95 * MAX_TEXT_CHARACTERS
_OPEN_WITHOUT_TEXT = (Problem.XFA_FORM, Problem.PORTFOLIO, Problem.TOO_MANY_PAGES, Problem.NO_TEXT)
_PROGRESS = ("coverage", "next_page", "has_gaps", "scans_left")


@dataclass(frozen=True)
class Chunk:
    pages: list[tuple[int, str]]
    whole: bool
    next_page: int | None = None
    scans: Sequence[int] = ()
    """The pages that may show words which OCR has not read."""


class Read(NamedTuple):
    """A chunk that is ready to be stored, and the entry as it was when the reading began."""

    seen: SearchEntry
    chunk: Chunk
    passages: list[Passage]


def index_readings(readings: Sequence[tuple[Document, Reading]]) -> None:
    """Queue the indexing of the readings that have changed. Call in the transaction that stores them."""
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
            entry.next_page, entry.has_gaps, entry.scans_left = 1, False, None
            if reading.problem in _OPEN_WITHOUT_TEXT:
                entry.properties_due = True
                INDEX_PROPERTIES.enqueue()
    update_rows(changed, "digest", "properties_due", *_PROGRESS)
    Passage.objects.filter(entry__in=changed).exclude(page__in=(EXTRA_PAGE, ORIGIN_PAGE)).delete()
    INDEX.enqueue_all(entry.document_id for entry in changed if entry.coverage == Coverage.WAITING)
    publish_all([entry for entry in changed if entry.coverage == Coverage.NO_TEXT])


def stopped_scans() -> QuerySet[SearchEntry]:
    """The entries with scanned pages that were left unread because Tesseract was missing."""
    return SearchEntry.objects.filter(coverage=Coverage.PARTIAL, scans_left__0__isnull=False)


def has_stopped_scans(document: Document) -> bool:
    return stopped_scans().filter(document=document).exists()


def resume_scans(documents: QuerySet[Document]) -> set[UUID]:
    """Queue the documents' unread scanned pages again, and return the ids of those that had any."""
    stopped = stopped_scans().filter(document__in=documents)
    ids = set(stopped.values_list("document", flat=True))
    stopped.update(coverage=Coverage.WAITING)
    INDEX_SCANS.enqueue_all(ids)
    return ids


def waiting_entries(claim: Claim) -> dict[str, SearchEntry]:
    """Load the entries that a claim's jobs name and that have pages left, by subject, with their readings."""
    waiting = SearchEntry.objects.filter(
        document__in=[job.subject for job in claim.jobs], coverage=Coverage.WAITING
    )
    rows = waiting.select_related("document__extraction").defer("words", "document__extraction__summary")
    return {str(entry.document_id): entry for entry in rows}


@contextmanager
def unless_erased(document: Document) -> Iterator[None]:
    """Pass over a document that was erased while its batch was being read."""
    try:
        yield
    except FileNotFoundError:
        if Document.with_binned.filter(pk=document.pk).exists():
            raise


def first_chunk(seen: SearchEntry, data: bytes, texts: Sequence[tuple[str, bool, bool]]) -> Read:
    """Make a chunk of the first pages of a PDF, which another job has read."""
    reading = _reading_of(seen.document)
    pages = [(number, *text) for number, text in enumerate(texts, 1)]
    return _ready(seen, reading, _chunk_of(seen.document, reading, pages, len(pages)), data)


def store_chunks(chunks: Sequence[Read]) -> None:
    """Store the chunks whose entries have not changed meanwhile, and queue the rest. Needs a transaction."""
    entries = _locked_if_unchanged([read.seen for read in chunks])
    chunks = [read for read in chunks if read.seen.pk in entries]
    store_passages([passage for read in chunks for passage in read.passages])
    shown = []
    for seen, chunk, _passages in chunks:
        entry = entries[seen.pk]
        scans = [*(entry.scans_left or []), *chunk.scans]
        entry.scans_left = scans[:MOST_SCANS]
        entry.has_gaps |= not chunk.whole or len(scans) > MOST_SCANS
        entry.next_page = chunk.next_page or seen.document.page_count + 1
        if chunk.next_page:
            INDEX.enqueue(entry.document_id)
        elif entry.scans_left:
            INDEX_SCANS.enqueue(entry.document_id)
        else:
            _finish(entry)
        # Publishing rewrites the whole document's row, so the chunks between the first and last wait.
        if seen.next_page == 1 or not chunk.next_page:
            shown.append(entry)
    update_rows(list(entries.values()), *_PROGRESS)
    publish_all(shown)


def _locked_if_unchanged(seen: Sequence[SearchEntry]) -> dict[int, SearchEntry]:
    """Lock entries, and return by id those that were neither removed nor advanced by another job."""
    progress = attrgetter("coverage", "digest", "next_page", "scans_left")
    before = {entry.pk: progress(entry) for entry in seen}
    locked = locked_entries(entry.document_id for entry in seen)
    return {entry.pk: entry for entry in locked if progress(entry) == before.get(entry.pk)}


def _has_only_scans_left(entry: SearchEntry) -> bool:
    return bool(entry.scans_left) and entry.next_page > entry.document.page_count


def _index(claim: Claim) -> None:
    entries, chunks, scanned = waiting_entries(claim), [], []
    for subject in while_there_is_time(claim):
        if (seen := entries.pop(subject, None)) and _has_only_scans_left(seen):
            scanned.append(subject)
        elif seen:
            with unless_erased(seen.document):
                chunks.append(_read_chunk(seen))
    with claim.completing() as held:
        INDEX_SCANS.enqueue_all(held.intersection(scanned))
        store_chunks([read for read in chunks if str(read.seen.document_id) in held])


def _index_scans(claim: Claim) -> None:
    seen = waiting_entries(claim).get(claim.subject)
    if seen is None or not _has_only_scans_left(seen):
        return
    texts, available = _recognise_some(readable_bytes(seen.document), seen.scans_left or [])
    with claim.completing():
        if (entry := _locked_if_unchanged([seen]).get(seen.pk)) is None:
            return
        typed = dict(entry.passages.filter(page__in=texts).values_list("page", "text"))
        store_pages(
            entry, [(page, _joined(text, typed.get(page, ""))) for page, text in texts.items() if text]
        )
        entry.scans_left = [page for page in entry.scans_left or [] if page not in texts]
        entry.has_gaps |= None in texts.values()
        if not available:
            entry.coverage = Coverage.PARTIAL
        elif entry.scans_left:
            INDEX_SCANS.enqueue(claim.subject)
        else:
            _finish(entry)
        entry.save()
        if any(texts.values()):
            publish(entry)


def _finish(entry: SearchEntry) -> None:
    entry.coverage = Coverage.PARTIAL if entry.has_gaps else Coverage.COMPLETE


def _recognise_some(data: bytes, pages: Sequence[int]) -> tuple[dict[int, str | None], bool]:
    """Run OCR on pages for `SCAN_SECONDS`. Return their texts (None if failed), and whether Tesseract ran."""
    texts: dict[int, str | None] = {}
    ends = time.monotonic() + SCAN_SECONDS
    for start in range(0, len(pages), SCANS_TOGETHER):
        if not _recognise_into(texts, data, pages[start : start + SCANS_TOGETHER]):
            return texts, False
        if time.monotonic() > ends:
            break
    return texts, True


def _recognise_into(texts: dict[int, str | None], data: bytes, pages: Sequence[int]) -> bool:
    """Add the pages' texts, and say whether Tesseract ran. If they fail together, each is tried by itself."""
    try:
        texts.update(recognise_pages(data, pages))
    except UnreadableError as error:
        if len(pages) > 1:
            return all(_recognise_into(texts, data, [page]) for page in pages)
        if error.problem is Problem.OCR_UNAVAILABLE:
            return False
        texts[pages[0]] = None
    return True


def _reading_of(document: Document) -> Reading:
    return Reading.from_json(document.extraction.reading) if hasattr(document, "extraction") else Reading()


def _read_chunk(seen: SearchEntry) -> Read:
    document, first, data = seen.document, seen.next_page, None
    reading = _reading_of(document)
    if document.kind not in PAGED:
        stored = _texts_by_page(reading)
        chunk = Chunk(list(stored.items()), bool(stored) and len(reading.text) < _NEARLY_CUT)
        return _ready(seen, reading, chunk, data)
    last = first + CHUNK_PAGES - 1
    try:
        data = readable_bytes(document)
        pages = json.loads(run_on_pdf("page_texts", data, first=first, last=last))
    except UnreadableError:
        known = [page for page in _texts_by_page(reading).items() if first <= page[0] <= last]
        return _ready(seen, reading, Chunk(known, False, _after(document, last)), data)
    return _ready(seen, reading, _chunk_of(document, reading, pages, last), data)


def _ready(seen: SearchEntry, reading: Reading, chunk: Chunk, data: bytes | None) -> Read:
    """Prepare a chunk to be stored, adding the file's properties to the first."""
    if seen.next_page == 1:
        found = properties_of(seen.document, reading, data)
        pages = [*chunk.pages, (PROPERTIES_PAGE, found.text)]
        chunk = replace(chunk, pages=pages, whole=chunk.whole and found.whole)
    return Read(seen, chunk, passages_of(seen, chunk.pages))


def _after(document: Document, last: int) -> int | None:
    return last + 1 if last < document.page_count else None


def _chunk_of(
    document: Document, reading: Reading, pages: Sequence[tuple[int, str, bool, bool]], last: int
) -> Chunk:
    recognised = _texts_by_page(reading) if reading.scanned else {}
    return Chunk(
        [(page, _joined(recognised.get(page, ""), text)) for page, text, _whole, _scan in pages],
        all(whole for _page, _text, whole, _scan in pages) and reading.problem is not Problem.OCR_NO_WORDS,
        _after(document, last),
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


INDEX = JobKind("index", _("Index a document's pages"), _index, queue="ocr", priority=-5, together=TOGETHER)
INDEX_SCANS = JobKind(
    "index_scans", _("Recognise scanned pages for search"), _index_scans, queue="ocr", priority=-7
)
