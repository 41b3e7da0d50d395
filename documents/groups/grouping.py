"""Putting waiting documents into groups as they arrive."""

import uuid
from functools import lru_cache

from django.db.models import QuerySet

from core.models import User
from core.redacted import Summary
from documents.access import visible
from documents.groups.likeness import Groups, likeness
from documents.models import UNSURE, Document, Extraction
from documents.reasons import SPOT_CHECK
from models_registry.layout.match import Fingerprint
from models_registry.layout.methods import MemoryBase

SHEET_SIZE = 300


def can_be_grouped(document: Document) -> bool:
    """Whether a document may join a group. A spot check may not: it counts only if judged alone."""
    return document.status in UNSURE and document.reason != SPOT_CHECK


def groupable_documents() -> QuerySet[Document]:
    return Document.objects.filter(status__in=UNSURE).exclude(reason=SPOT_CHECK).order_by("uploaded_at", "pk")


def group_members(document: Document) -> QuerySet[Document]:
    """The waiting documents of its group, itself included."""
    if document.group is None or not can_be_grouped(document):
        return Document.objects.none()
    return groupable_documents().filter(group=document.group)


def contact_sheet(document: Document, viewer: User | None = None) -> list[tuple[Document, float]]:
    """List the document, then its group with the least alike first, so that a misfit is seen soonest."""
    others = visible(viewer, group_members(document)).exclude(pk=document.pk)[: SHEET_SIZE - 1]
    own = fingerprint_of(document)
    rated = [(other, likeness(own, fingerprint_of(other))) for other in others]
    return [(document, 1.0), *sorted(rated, key=lambda pair: pair[1])]


def group_arrivals(limit: int) -> int:
    """Give a group to documents that have none, and return how many. One like no other starts its own."""
    waiting = list(groupable_documents().only("group", "scanned"))
    arrivals = [document for document in waiting if document.group is None][:limit]
    if not arrivals:
        return 0
    groups = Groups()
    for document in waiting:
        if document.group and groups.lacks_leaders(document.group):
            groups.add(document.group, fingerprint_of(document))
    for document in arrivals:
        fingerprint = fingerprint_of(document)
        # Named after its first member, so that two workers at once make the same group. The name is
        # shown to every unit in the group, so it is not that member's id.
        group = groups.find(fingerprint) or uuid.uuid5(document.pk, "group")
        if groupable_documents().filter(pk=document.pk, group=None).update(group=group):
            groups.add(group, fingerprint)
    return len(arrivals)


def fingerprint_of(document: Document) -> Fingerprint:
    return _fingerprint(document.pk, document.scanned)


@lru_cache(maxsize=4096)
def _fingerprint(pk: uuid.UUID, _scanned: bool) -> Fingerprint:
    """Compute a document's fingerprint. `_scanned` is in the cache's key because OCR replaces the summary."""
    stored = Extraction.objects.filter(pk=pk).values_list("summary", flat=True).first()
    return MemoryBase().fingerprint(Summary.from_json(stored) if stored else Summary((), (), ()))
