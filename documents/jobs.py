"""The jobs of the main path: reading, OCR, scoring again and indexing the documents that wait."""

import time
import uuid
from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import Extract, Outcome, classify_all, extract_again, recognise
from documents.hooks import after_classification
from documents.models import UNSURE, Document, Status
from documents.reasons import AWAITING_OCR
from documents.recording import keep_extracts, record_outcome, record_outcomes, set_aside
from documents.rescoring import due_documents, mark_affected, mark_outdated, score_again
from documents.storage.files import readable_bytes
from documents.teaching import enrol_document, stored_reading
from documents.waiting.index import sketch_documents
from documents.waiting.models import Sketch
from models_registry.base import base_state

READ_TOGETHER, READ_SECONDS = 24, 1.5
RESCORE_BATCH = 100  # Then the job goes to the back of the queue, behind new uploads.
LOOK_BACK_OVER = 500


def queue_recognition(document: Document) -> None:
    """Queue a document for OCR. The caller has locked its row. A person's decision stays as it is."""
    if document.status != Status.CONFIRMED:
        document.status, document.reason = Status.QUEUED, AWAITING_OCR
        document.version += 1
        document.save(update_fields=["status", "reason", "version"])
    (RECOGNISE_BACKLOG if document.retention_only else RECOGNISE).enqueue(document.pk)


def keep_sketches(documents: Sequence[Document]) -> None:
    """Queue a sketch of each document that waits for a person, and drop those of the others."""
    SKETCH.enqueue_all(document.pk for document in documents if document.status in UNSURE)
    if settled := [document.pk for document in documents if document.status not in UNSURE]:
        Sketch.objects.filter(pk__in=settled).delete()


def _read(claim: Claim) -> None:
    documents = {str(d.pk): d for d in Document.objects.filter(pk__in=[job.subject for job in claim.jobs])}
    read, deadline = [], time.monotonic() + READ_SECONDS
    for count, job in enumerate(claim.jobs):
        if count and time.monotonic() > deadline:
            claim.keep_first(count)  # Slow files must not hold back the results of quick ones.
            break
        if document := documents.get(job.subject):
            read.append((document, extract_again(document)))
    _settle(claim, read)


def _recognise(claim: Claim) -> None:
    document = Document.objects.filter(pk=claim.subject).first()
    if document and (reading := stored_reading(document)) and reading.problem:
        _settle(claim, [(document, recognise(readable_bytes(document), reading))])


def _settle(claim: Claim, read: Sequence[tuple[Document, Extract]]) -> None:
    """Classify what was read, and store the readings and outcomes in the job's closing transaction."""
    extracts = {document.pk: extracted for document, extracted in read}
    matched = [document.pk for document, _extracted in read if not document.retention_only]
    outcomes = dict(zip(matched, classify_all([extracts[pk] for pk in matched]), strict=True))
    with claim.completing() as subjects:
        # One that has been moved to the bin or erased meanwhile is not found.
        locked = Document.objects.select_for_update().filter(
            pk__in=[pk for pk in extracts if str(pk) in subjects]
        )
        fresh = {document.pk: document for document in locked.order_by("pk")}
        pairs = [(fresh[pk], e) for pk, e in extracts.items() if pk in fresh and not _overtaken(fresh[pk], e)]
        keep_extracts(pairs)
        results = []
        for document, extracted in pairs:
            if extracted.reading.needs_ocr:
                queue_recognition(document)
            elif document.status == Status.CONFIRMED:
                _enrol_late(document)
            elif document.pk in outcomes:
                results.append((document, outcomes[document.pk], extracted.milliseconds))
            else:
                set_aside(document, extracted.reading.problem)
        record_outcomes(results)
        unsure = [outcome.revision for _document, outcome, _ms in results if outcome.status in UNSURE]
        if unsure and min(unsure) < base_state().revision:
            RESCORE.enqueue()


def _overtaken(document: Document, extracted: Extract) -> bool:
    """Whether OCR has read the document since this failed reading began. If so, it is queued again."""
    overtaken = document.scanned and extracted.reading.problem is not None
    if overtaken and document.status == Status.QUEUED:
        READ.enqueue(document.pk)
    return overtaken


def _enrol_late(document: Document) -> None:
    """Enrol a document that was confirmed before it had been read."""
    after_classification(document)
    if enrol_document(document):
        document.decisions.filter(standing=True).update(enrolled=True)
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
    followed = mark_affected()
    batch = list(due_documents().select_related("extraction")[:RESCORE_BATCH])
    for document in batch:
        score_again(document)
    # An earlier version kept no sketches. An upgrade makes every waiting document due, so none is missed.
    bare = Document.objects.filter(pk__in=[one.pk for one in batch], status__in=UNSURE, sketch=None)
    with claim.completing():
        SKETCH.enqueue_all(bare.values_list("pk", flat=True))
        if len(batch) == RESCORE_BATCH or not followed:
            RESCORE.enqueue()


def _sketch(claim: Claim) -> None:
    ids = [uuid.UUID(job.subject) for job in claim.jobs]
    sketch_documents(ids)
    # An example that was enrolled before their sketches were stored could not find them.
    with claim.completing():
        if mark_outdated(ids, base_state().revision):
            RESCORE.enqueue()


def _look_back(claim: Claim) -> None:
    """Score a class's recent accepted documents again, after a person found one of them misfiled."""
    accepted = Document.objects.filter(status=Status.ACCEPTED, template_class=int(claim.subject))
    for document in accepted.order_by("-uploaded_at")[:LOOK_BACK_OVER]:
        score_again(document, only_if_moved=True)


READ = JobKind("read", _("Read a document"), _read, on_failure=_show_failure, together=READ_TOGETHER)
# A backlog of thousands must not hold up the day's uploads.
READ_BACKLOG = JobKind(
    "read_backlog",
    _("Read a document for retention"),
    _read,
    priority=-1,
    on_failure=_show_failure,
    together=READ_TOGETHER,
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
SKETCH = JobKind("sketch", _("Index a waiting document"), _sketch, priority=-1, together=RESCORE_BATCH)
LOOK_BACK = JobKind("look_back", _("Check a template's recent documents"), _look_back, priority=-1)
