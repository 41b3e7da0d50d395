"""The background work on documents."""

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import (
    Extract,
    Outcome,
    classify,
    extract_again,
    keep_extract,
    outdated_documents,
    recognise,
    record_outcome,
    score_again,
    set_aside,
)
from documents.files import readable_bytes
from documents.hooks import after_classification
from documents.models import UNSURE, Document, Status
from documents.reasons import AWAITING_OCR
from documents.teaching import enrol_document, stored_reading
from models_registry.base import base_state

RESCORE_BATCH = 100  # Then the job goes to the back of the queue, behind new uploads.
LOOK_BACK_OVER = 500


def queue_recognition(document: Document) -> None:
    """Call inside a transaction that holds the document's row. A person's decision stays as it is."""
    if document.status != Status.CONFIRMED:
        document.status, document.reason = Status.QUEUED, AWAITING_OCR
        document.version += 1
        document.save(update_fields=["status", "reason", "version"])
    (RECOGNISE_BACKLOG if document.retention_only else RECOGNISE).enqueue(document.pk)


def _read(claim: Claim) -> None:
    if document := Document.objects.filter(pk=claim.subject).first():
        _settle(claim, document, extract_again(document))


def _recognise(claim: Claim) -> None:
    document = Document.objects.filter(pk=claim.subject).first()
    if document and (reading := stored_reading(document)) and reading.problem:
        _settle(claim, document, recognise(readable_bytes(document), reading))


def _settle(claim: Claim, document: Document, extracted: Extract) -> None:
    outcome = None if document.retention_only else classify(extracted)
    with claim.completing():
        if (locked := Document.objects.select_for_update().filter(pk=claim.subject).first()) is None:
            return  # It has been moved to the bin or erased.
        document = locked
        if document.scanned and extracted.reading.problem:  # Another job has recognised it meanwhile.
            if document.status == Status.QUEUED:
                READ.enqueue(document.pk)
            return
        keep_extract(document, extracted)
        if extracted.reading.needs_ocr:
            queue_recognition(document)
        elif document.status == Status.CONFIRMED:  # A person classed it before it could be read.
            after_classification(document)
            if enrol_document(document):
                document.decisions.filter(standing=True).update(enrolled=True)
                RESCORE.enqueue()
        elif outcome is None:
            set_aside(document, extracted.reading.problem)
        else:
            record_outcome(document, outcome, extracted.milliseconds)
            if outcome.status in UNSURE and outcome.revision < base_state().revision:
                RESCORE.enqueue()


def _show_failure(subject: str) -> None:
    waiting = Document.objects.select_for_update().filter(pk=subject, status=Status.QUEUED)
    if (document := waiting.first()) is None:
        return
    if document.retention_only:
        set_aside(document, "processing_failed")
    else:
        record_outcome(document, Outcome(Status.UNREADABLE, "processing_failed"))


def _rescore(claim: Claim) -> None:
    batch = list(outdated_documents().select_related("extraction").order_by("base_revision")[:RESCORE_BATCH])
    for document in batch:
        score_again(document)
    if len(batch) == RESCORE_BATCH:
        with claim.completing():
            RESCORE.enqueue()


def _look_back(claim: Claim) -> None:
    """A document was taken for this class wrongly, so others that were accepted into it may have been too."""
    accepted = Document.objects.filter(status=Status.ACCEPTED, template_class=int(claim.subject))
    for document in accepted.order_by("-uploaded_at")[:LOOK_BACK_OVER]:
        score_again(document, only_if_moved=True)


READ = JobKind("read", _("Read a document"), _read, on_failure=_show_failure)
# A backlog of thousands must not hold up the day's uploads.
READ_BACKLOG = JobKind(
    "read_backlog", _("Read a document for retention"), _read, priority=-1, on_failure=_show_failure
)
RECOGNISE = JobKind(
    "recognise", _("Recognise a scan's text"), _recognise, "ocr", priority=2, on_failure=_show_failure
)
RECOGNISE_BACKLOG = JobKind(
    "recognise_backlog",
    _("Recognise a scan for retention"),
    _recognise,
    "ocr",
    priority=1,
    on_failure=_show_failure,
)
RESCORE = JobKind("rescore", _("Score waiting documents again"), _rescore, one_at_a_time=True)
LOOK_BACK = JobKind("look_back", _("Check a template's recent documents"), _look_back, priority=-1)
