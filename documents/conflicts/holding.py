"""Sending to review the documents that a disputed example had accepted, and releasing them afterwards."""

from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.classification import Outcome
from documents.disputes.models import Conflict
from documents.disputes.standing import HELD_CONFIDENCE, mark_held, open_conflicts, unheld_documents
from documents.jobs import RESCORE
from documents.models import Document, Prediction, Status
from documents.reasons import DISPUTED
from documents.recording import record_outcomes

AT_ONCE, BATCH = 20, 200


def hold_filed(conflict: Conflict) -> None:
    """Send to review what the conflict's examples had accepted: a few now, and the rest by a job."""
    _hold(conflict, AT_ONCE)
    HOLD.enqueue(conflict.pk)


def release_held(conflict: Conflict) -> None:
    """Have the documents that waited for the conflict scored again."""
    if mark_held(conflict):
        RESCORE.enqueue()


def _hold(conflict: Conflict, limit: int) -> None:
    # Whoever has locked one of these may be waiting for the base, which the caller may have locked.
    documents = list(unheld_documents(conflict).select_for_update(skip_locked=True)[:limit])
    latest = {p.document_id: p for p in Prediction.objects.filter(document__in=documents).order_by("version")}
    if documents:
        record_outcomes([(document, _held(document, latest[document.pk]), None) for document in documents])


def _held(document: Document, latest: Prediction) -> Outcome:
    nearest, *others = latest.candidates
    # A candidate keeps the id that its class had before a merge or a division.
    candidates = [nearest | {"class_id": document.template_class_id}, *others]
    confidence = min(document.confidence, HELD_CONFIDENCE)
    return Outcome(Status.REVIEW, DISPUTED, confidence, candidates, latest.scheme, document.base_revision)


def _follow(claim: Claim) -> None:
    with claim.completing():
        # The lock makes an answer wait for this batch, which it must release too.
        conflict = Conflict.objects.select_for_update(no_key=True).get(pk=claim.subject)
        if not open_conflicts().filter(pk=conflict.pk).exists():
            release_held(conflict)
            return
        _hold(conflict, BATCH)
        if unheld_documents(conflict).exists():
            HOLD.enqueue(conflict.pk)


HOLD = JobKind("hold_disputed", _("Hold or release what a disputed example filed"), _follow, priority=1)
