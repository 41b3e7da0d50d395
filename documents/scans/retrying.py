"""Sending scans to OCR again, as after Tesseract has been installed."""

from django.db import transaction
from django.db.models import QuerySet

from documents.fulltext.indexing import resume_scans
from documents.jobs import queue_recognition
from documents.models import Document, Extraction, Status
from documents.reading.result import NEEDS_OCR, Problem
from documents.storage.scanned_pages import RETRY_PAGES

UNRECOGNISED = (*NEEDS_OCR, Problem.OCR_UNAVAILABLE, Problem.OCR_FAILED)


@transaction.atomic
def recognise_again(documents: QuerySet[Document]) -> int:
    """Queue those of the documents that OCR has yet to read, and return their number."""
    unread = Extraction.objects.filter(reading__problem__in=UNRECOGNISED).values("document")
    chosen = list(documents.filter(pk__in=unread).exclude(status=Status.QUEUED).select_for_update())
    for document in chosen:
        queue_recognition(document)
    queued = {document.pk for document in chosen} | resume_scans(documents)
    RETRY_PAGES.enqueue_all(queued)
    return len(queued)
