"""Sends to OCR the scans that were classed without passing the `read` queue, as `learn` does."""

from documents.hooks import AFTER_CLASSIFICATION
from documents.jobs import queue_recognition
from documents.models import Document, Extraction, Status
from documents.reading.result import NEEDS_OCR


def _recognise_if_classed(document: Document) -> None:
    unread = Extraction.objects.filter(document=document, reading__problem__in=NEEDS_OCR)
    if document.status == Status.CONFIRMED and not document.scanned and unread.exists():
        queue_recognition(document)


AFTER_CLASSIFICATION.append(_recognise_if_classed)
