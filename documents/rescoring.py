"""Bringing results up to date after the base has changed.

A worker scores again only the documents that a change can affect. The desk brings any other up to date when
it hands that one out.
"""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from core.redacted import Summary
from documents.classification import Outcome, score
from documents.models import NEVER_OUTDATED, UNSURE, Document, Status
from documents.reasons import SPOT_CHECK
from documents.recording import record_outcome
from documents.waiting.index import waiting_like
from documents.waiting.models import Sketch
from models_registry.base import base_state
from models_registry.layout.match import Verdict
from models_registry.models import BaseState, TemplateClass

EXAMPLES_FOLLOWED = 100
MARKED_TOGETHER = 500
_CONTESTED = (Verdict.CLOSE_CLASSES.value, Verdict.CONFLICTING_LABELS.value)


def outdated_documents() -> QuerySet[Document]:
    """Documents whose result may change because the base has. A spot check stays until it is answered."""
    return _scored_before(base_state().revision)


def due_documents() -> QuerySet[Document]:
    """Outdated documents that are marked as affected, or were scored before a change to the whole base."""
    state = base_state()
    return _scored_before(min(max(state.overhauled, 1), state.revision))


def _scored_before(revision: int) -> QuerySet[Document]:
    unsure = Document.objects.filter(status__in=UNSURE, base_revision__lt=revision)
    doubted = Document.objects.filter(status=Status.ACCEPTED, base_revision=0)
    return unsure.exclude(reason=SPOT_CHECK) | doubted


def mark_affected() -> bool:
    """Mark the waiting documents that the latest examples and removals can affect. False if more remain."""
    state = base_state()
    if state.followed >= state.revision:
        return True
    signed = state.scheme.signatures.filter(revision__gt=state.followed, revision__lte=state.revision)
    added = list(signed.order_by("revision").values_list("revision", "example")[:EXAMPLES_FOLLOWED])
    reached = added[-1][0] if len(added) == EXAMPLES_FOLLOWED else state.revision
    if added:
        # A backlog stops saying that nothing has been taught, without being scored for the first example.
        # It is as unknown as it was, so the version that a reviewer saw stays good.
        Document.objects.filter(reason=Verdict.EMPTY_BASE.value).update(reason=Verdict.NO_MATCH.value)
    if added and Sketch.objects.exists():
        examples = signed.filter(revision__lte=reached).values_list("revision", "example__summary")
        for revision, summary in list(examples):
            mark_outdated(waiting_like(Summary.from_json(summary)), revision)
    # An example changes what is fixed in its class, and a removal can end a tie with any class.
    changed = dict(TemplateClass.objects.filter(revision__gt=state.followed).values_list("pk", "revision"))
    if changed:
        concerned = Q(template_class__in=changed) | Q(reason__in=_CONTESTED)
        unsure = Document.objects.filter(concerned, status=Status.REVIEW)
        mark_outdated(list(unsure.values_list("pk", flat=True)), max(changed.values()))
    BaseState.objects.filter(followed__lt=reached).update(followed=reached)
    return reached == state.revision


def mark_outdated(ids: Sequence[uuid.UUID], revision: int) -> int:
    """Mark to be scored again those of the documents that wait with a result older than `revision`."""
    stale = Document.objects.filter(status__in=UNSURE, base_revision__lt=revision).exclude(reason=SPOT_CHECK)
    return sum(
        stale.filter(pk__in=ids[start : start + MARKED_TOGETHER]).update(base_revision=0)
        for start in range(0, len(ids), MARKED_TOGETHER)
    )


def score_again(document: Document, *, only_if_moved: bool = False) -> None:
    """Bring a result up to date, unless a person or another process gets there first.

    With `only_if_moved`, the result stays unless another class has become the best.
    """
    if not hasattr(document, "extraction"):  # It has been erased since it was loaded.
        return
    outcome = score(Summary.from_json(document.extraction.summary))
    if only_if_moved and outcome.class_id == document.template_class_id:
        return
    with transaction.atomic():
        unchanged = Document.objects.filter(pk=document.pk, version=document.version)
        if unchanged.exclude(base_revision=NEVER_OUTDATED).update(base_revision=outcome.revision):
            document.refresh_from_db()
            if _is_news(document, outcome):
                record_outcome(document, outcome)


def _is_news(document: Document, outcome: Outcome) -> bool:
    """Whether a new outcome differs enough from the shown one to be recorded.

    Most corrections move every waiting document's confidence a little, which is not worth a prediction.
    """
    if (document.reason, document.template_class_id) != (outcome.reason, outcome.class_id):
        return True
    shown = document.predictions.latest("version").candidates
    return abs(document.confidence - outcome.confidence) >= 0.05 or any(
        old["document_id"] != new["document_id"]
        for old, new in zip(shown[:1], outcome.candidates, strict=False)
    )
