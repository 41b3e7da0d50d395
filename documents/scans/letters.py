"""Reading again the DOCX and ODT files of earlier releases, which passed over embedded text and notes."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import extract_again
from documents.models import Document, Status
from documents.reading import Kind
from documents.recording import set_aside
from documents.scans.rereading import keep_anew, next_batch


def _reread_batch(claim: Claim) -> None:
    letters = Document.with_binned.filter(kind__in=(Kind.DOCX, Kind.ODT), extraction__isnull=False)
    next_batch(claim, REREAD_LETTERS, letters, _reread)


def _reread(seen: Document) -> None:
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
    _reread_batch,
    "ocr",
    priority=-6,
    one_at_a_time=True,
)
