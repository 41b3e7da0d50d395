"""Removing examples, and the report on those that look mislabelled."""

import uuid
from collections import Counter
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.cursors import every_row
from core.errors import ConflictError
from core.models import User
from core.redacted import Summary
from documents.curation.suspects import find_suspects
from documents.jobs import RESCORE
from documents.models import Document
from documents.teaching import withdraw_document
from models_registry.layout.methods import MemoryBase
from models_registry.models import Example

REMOVED = Action("example_removed", _("Removed an example"))


@transaction.atomic
def remove_example(document_id: uuid.UUID, *, by: User) -> None:
    """Remove a document's example from the base. The document keeps its class."""
    document = Document.objects.select_for_update().filter(pk=document_id).first()
    example = Example.objects.filter(document_id=document_id).select_related("template_class").first()
    if document is None or example is None:
        raise ConflictError("not_an_example", str(_("That document is no longer an example.")))
    withdraw_document(document)
    RESCORE.enqueue()
    REMOVED.record(by, document.pk, template=example.template_class.path)


def check_labels(report: Callable[[float], None]) -> dict[str, Any]:
    """Compute the report on likely mislabels, from every example."""
    fingerprint, total = MemoryBase().fingerprint, Example.objects.count()
    examples, documents = {}, {}
    for example in every_row(Example.objects.all(), ["pk"], size=200):
        examples[example.pk] = example.template_class_id, fingerprint(Summary.from_json(example.summary))
        documents[example.pk] = str(example.document_id)
        report(len(examples) / max(total, len(examples)) / 2)
    suspects = [
        {
            "document": documents[suspect.example],
            "class": examples[suspect.example][0],
            "nearest": documents[suspect.nearest.example],
            "nearest_class": suspect.nearest.label,
            "similarity": round(suspect.nearest.similarity, 4),
            "confidence": suspect.confidence and round(suspect.confidence, 4),
        }
        for suspect in find_suspects(examples, lambda share: report(0.5 + share / 2))
    ]
    sizes = Counter(label for label, _fingerprint in examples.values())
    alone = sum(size == 1 for size in sizes.values())
    return {"examples": len(examples), "classes": len(sizes), "alone": alone, "suspects": suspects}
