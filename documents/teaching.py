"""Turning a classed document into an example, and taking it back."""

from documents.disputes.standing import mark_held_for
from documents.models import Document, Extraction, Status
from documents.privacy import summarise
from documents.reading import Reading
from models_registry.base import enrol, revise, withdraw
from models_registry.models import Example


def stored_reading(document: Document) -> Reading | None:
    stored = Extraction.objects.filter(document=document).values_list("reading", flat=True).first()
    return Reading.from_json(stored) if stored else None


def enrol_document(document: Document) -> bool:
    """Make a document an example of its class, redacted with its own terms. False if it has no text."""
    withdraw_document(document)
    reading = stored_reading(document)
    if reading is None or reading.problem or document.template_class is None:
        return False
    summary = summarise(reading, document.added_terms, document.released_terms)
    return enrol(document.pk, document.template_class, summary) is not None


def redact_example(document: Document) -> bool:
    """Redact a document's example again with its current terms, and say whether that changes matching.

    The example keeps its class, so the documents that it has accepted are left alone.
    """
    example, reading = Example.objects.filter(document_id=document.pk).first(), stored_reading(document)
    if example is None:
        return False
    if reading is None or reading.problem:
        return withdraw(document.pk)
    return revise(example, summarise(reading, document.added_terms, document.released_terms))


def withdraw_document(document: Document) -> bool:
    """Remove a document's example, and mark what was accepted while it stood to be scored again."""
    example = Example.objects.filter(document_id=document.pk).only("template_class_id", "created_at").first()
    if example is None:
        return False
    # A stay in the bin makes the example anew, so it may have stood before its row did.
    lessons = document.decisions.filter(template_class=example.template_class_id, enrolled=True)
    since = min([example.created_at, *lessons.values_list("created_at", flat=True)])
    Document.with_binned.filter(
        status=Status.ACCEPTED,
        template_class_id=example.template_class_id,
        predictions__created_at__gte=since,
    ).update(base_revision=0)
    mark_held_for([document])
    return withdraw(document.pk)
