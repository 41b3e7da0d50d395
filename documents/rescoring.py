"""Bringing results up to date after the base has changed."""

from django.db import transaction
from django.db.models import QuerySet

from core.redacted import Summary
from documents.classification import Outcome, score
from documents.models import NEVER_OUTDATED, UNSURE, Document, Status
from documents.reasons import SPOT_CHECK
from documents.recording import record_outcome
from models_registry.base import base_state


def outdated_documents() -> QuerySet[Document]:
    """Documents whose result may change because the base has. A spot check stays until it is answered."""
    unsure = Document.objects.filter(status__in=UNSURE, base_revision__lt=base_state().revision)
    doubted = Document.objects.filter(status=Status.ACCEPTED, base_revision=0)
    return unsure.exclude(reason=SPOT_CHECK) | doubted


def score_again(document: Document, *, only_if_moved: bool = False) -> None:
    """Bring a result up to date, unless a person or another process gets there first.

    With `only_if_moved`, the result stays unless another class has become the best.
    """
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
    """Most corrections move every waiting document's confidence a little, which is not worth a prediction."""
    if (document.reason, document.template_class_id) != (outcome.reason, outcome.class_id):
        return True
    shown = document.predictions.latest("version").candidates
    return abs(document.confidence - outcome.confidence) >= 0.05 or any(
        old["document_id"] != new["document_id"]
        for old, new in zip(shown[:1], outcome.candidates, strict=False)
    )
