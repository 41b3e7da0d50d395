"""Updating waiting documents' suggestions after a class is divided or archived.

Scoring again would do it, but later, and never for those left out of a group. The old confidence was about
another class, so it is dropped.
"""

from collections import defaultdict

from django.db.models import F, OuterRef, QuerySet, Subquery

from documents.models import UNSURE, Document, Prediction
from documents.reasons import SPOT_CHECK
from documents.taxonomy.history import reassign
from models_registry.classes import within
from models_registry.models import Example, TemplateClass


def follow_examples(node: TemplateClass) -> None:
    """After a division, suggest the part that has received each document's nearest example."""
    examples = Example.objects.filter(template_class__parent=node).select_related("template_class")
    parts = {str(example.document_id): example.template_class for example in examples.defer("summary")}
    latest = Prediction.objects.filter(document=OuterRef("pk")).order_by("-version").values("candidates")
    waiting = _unsure().filter(template_class=node)
    moving = defaultdict(list)
    for pk, candidates in waiting.values_list("pk", Subquery(latest[:1])).iterator():
        if candidates and (part := parts.get(candidates[0]["document_id"])):
            moving[part].append(str(pk))
    waiting.update(confidence=0, version=F("version") + 1)
    for part, ids in moving.items():
        reassign(node, part, ids)


def stop_suggesting(node: TemplateClass) -> None:
    """Take a class, and those inside it, from the documents that it was only suggested for."""
    _unsure().filter(within(node)).update(template_class=None, confidence=0, version=F("version") + 1)


def _unsure() -> QuerySet[Document]:
    return Document.with_binned.filter(status__in=UNSURE).exclude(reason=SPOT_CHECK)
