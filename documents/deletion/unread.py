"""Reading into the index the documents that went to the bin unread, which other jobs pass over."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import extract_again
from documents.models import Document, Status
from documents.reading import Problem
from documents.reading.result import NEEDS_OCR
from documents.recording import keep_extract
from documents.scans.rereading import next_batch, with_ocr


def unread_in_bin() -> QuerySet[Document]:
    unread = Q(extraction=None) | Q(extraction__reading__problem__in=NEEDS_OCR)
    unread |= Q(unlocked=True, extraction__reading__problem=Problem.PASSWORD_NEEDED.value)
    return Document.with_binned.filter(unread, binned_at__isnull=False)


def _read_batch(claim: Claim) -> None:
    next_batch(claim, READ_BINNED, unread_in_bin(), _read)


def _read(seen: Document) -> None:
    """Read and index a document in the bin. It is classified only once it is restored."""
    extracted = with_ocr(seen, extract_again(seen))
    with transaction.atomic():
        if document := unread_in_bin().select_for_update(of=["self"]).filter(pk=seen.pk).first():
            keep_extract(document, extracted)
            if document.status == Status.CONFIRMED and extracted.summary:  # It was classed to teach.
                Document.with_binned.filter(pk=document.pk).update(binned_example=True)


READ_BINNED = JobKind("read_binned", _("Read the bin for search"), _read_batch, "ocr", priority=-4)
