"""The listener that sends to OCR a scan that was confirmed without the `read` queue, as by `learn`."""

from collections.abc import Sequence

from documents.jobs import queue_recognition
from documents.models import Document, Extraction, Status
from documents.reading.result import NEEDS_OCR
from documents.scans.rereading import REREAD, REREAD_LETTERS

__all__ = ["REREAD", "REREAD_LETTERS"]


def recognise_if_classed(documents: Sequence[Document]) -> None:
    unread = Extraction.objects.filter(reading__problem__in=NEEDS_OCR)
    for document in documents:
        classed = document.status == Status.CONFIRMED and not document.scanned
        if classed and unread.filter(document=document).exists():
            queue_recognition(document)
