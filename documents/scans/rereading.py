"""Reading again the files that earlier releases read badly.

In a PDF, they could take a stamp or a signing log for a scan's text. In a DOCX or ODT file, they passed over
embedded text and notes.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import Extract, extract, extract_again, recognise
from documents.hooks import after_classification
from documents.jobs import RESCORE, queue_recognition
from documents.models import NEVER_OUTDATED, UNSURE, Document, Status
from documents.reading import Kind
from documents.reading.result import OCR_PROBLEMS
from documents.recording import keep_extract, set_aside
from documents.storage.files import readable_bytes, readable_source
from documents.teaching import redact_example, stored_reading, withdraw_document

BATCH = 200
BATCH_SECONDS = 10  # Then the job goes to the back of its queue.


def read_by_an_earlier_release() -> QuerySet[Document]:
    """The PDFs whose stored reading does not keep stamps and signing logs apart from the pages' own text."""
    read = Document.with_binned.filter(kind=Kind.PDF.value, extraction__isnull=False)
    return read.exclude(extraction__reading__has_key="left_out")


def with_ocr(document: Document, extracted: Extract) -> Extract:
    """Finish a reading with OCR where it needs that, or where the stored OCR text is an earlier release's."""
    if document.scanned and _is_outdated(document):
        fresh = extract(readable_source(document))
        extracted = fresh if fresh.reading.lines else extracted
    if extracted.reading.needs_ocr:
        return recognise(readable_bytes(document), extracted.reading)
    return extracted


def keep_anew(document: Document, extracted: Extract) -> bool:
    """Store a reading that has no problem, and say whether its text is new. The caller holds the row."""
    stored = stored_reading(document)
    keep_extract(document, extracted)
    if changed := stored is not None and stored.text != extracted.reading.text:
        after_classification(document)
    return changed


def drop_added_text(document: Document, extracted: Extract) -> None:
    """Stop using a stamp's text that was stored as a scan's own, when OCR of the scan has just failed.

    The `ocr` queue's worker tries again, since it may have a Tesseract that this one lacks.
    """
    stored = stored_reading(document) if extracted.reading.problem in OCR_PROBLEMS else None
    if stored is None or stored.problem or not _is_outdated(document):
        return
    keep_extract(document, extracted)
    taught = withdraw_document(document) or document.binned_example
    if taught or document.status != Status.CONFIRMED:  # Recognition would enrol any confirmed document.
        queue_recognition(document)
    RESCORE.enqueue()


def _is_outdated(document: Document) -> bool:
    return read_by_an_earlier_release().filter(pk=document.pk).exists()


def _reread_batch(claim: Claim) -> None:
    next_batch(claim, REREAD, read_by_an_earlier_release().exclude(status=Status.QUEUED), _reread)


def next_batch(
    claim: Claim, job: JobKind, documents: QuerySet[Document], read: Callable[[Document], None]
) -> None:
    """Read some more of the documents, and queue the job for the rest.

    The subject is the last id that was done, without hyphens, so that no erasure takes it for its own.
    """
    left = documents.order_by("pk")
    batch = list((left.filter(pk__gt=claim.subject) if claim.subject else left)[:BATCH])
    ends = time.monotonic() + BATCH_SECONDS
    for document in batch:
        with suppress(FileNotFoundError):  # `verify` reports a missing original.
            read(document)
        if document is batch[-1] or time.monotonic() > ends:
            with claim.completing():
                job.enqueue(document.pk.hex)
            return


def _reread(seen: Document) -> None:
    stored = stored_reading(seen)
    # An unreadable document keeps its result. Storing its reading again sends its later pages to the index.
    unreadable = stored and stored.problem and Extract(stored, None, 0)
    extracted = unreadable or with_ocr(seen, extract_again(seen))
    with transaction.atomic():
        document = Document.with_binned.select_for_update().filter(pk=seen.pk).first()
        if document is None or not _is_outdated(document):
            return
        if unreadable:
            keep_extract(document, extracted)
        elif extracted.reading.problem:
            drop_added_text(document, extracted)
        elif keep_anew(document, extracted):
            redact_example(document)
            scored = Document.with_binned.filter(pk=document.pk, status__in=(Status.ACCEPTED, *UNSURE))
            scored.exclude(base_revision=NEVER_OUTDATED).update(base_revision=0)
            RESCORE.enqueue()


REREAD = JobKind(
    "reread", _("Read earlier PDFs again"), _reread_batch, "ocr", priority=-6, one_at_a_time=True
)


def _reread_letters(claim: Claim) -> None:
    letters = Document.with_binned.filter(kind__in=(Kind.DOCX, Kind.ODT), extraction__isnull=False)
    next_batch(claim, REREAD_LETTERS, letters, _reread_letter)


def _reread_letter(seen: Document) -> None:
    extracted = extract_again(seen)
    if extracted.reading.problem:
        return
    with transaction.atomic():
        if document := Document.with_binned.select_for_update().filter(pk=seen.pk).first():
            keep_anew(document, extracted)
            if document.status == Status.RETENTION_ONLY and document.is_unreadable:
                set_aside(document, None)


REREAD_LETTERS = JobKind(
    "reread_letters",
    _("Read earlier DOCX and ODT files again"),
    _reread_letters,
    "ocr",
    priority=-6,
    one_at_a_time=True,
)
