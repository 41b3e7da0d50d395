"""The bin, for mistaken uploads. A document in it keeps everything but its example."""

import uuid
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.models import User
from documents.access import documents_for, visible
from documents.fulltext.indexing import INDEX
from documents.hooks import Way, after_classification, obstacles
from documents.jobs import READ, READ_BACKLOG, RESCORE
from documents.models import Coverage, Document, SearchEntry, Status
from documents.teaching import enrol_document, stored_reading
from models_registry.base import withdraw

BINNED = Action("document_binned", _("Moved a document to the bin"))
RESTORED = Action("document_restored", _("Restored a document from the bin"))


class Moved(NamedTuple):
    moved: int
    kept: dict[uuid.UUID, str]
    """The obstacle of each document that stayed."""


def binned_documents() -> QuerySet[Document]:
    return Document.with_binned.filter(binned_at__isnull=False)


@transaction.atomic
def bin_documents(ids: Sequence[uuid.UUID], *, by: User | None) -> Moved:
    documents = list(documents_for(by).select_for_update().filter(pk__in=ids).order_by("pk"))
    kept = obstacles(documents, Way.BIN) if documents else {}
    going = [document for document in documents if document.pk not in kept]
    put_in_bin(going, by=by)
    return Moved(len(going), kept)


def put_in_bin(documents: Sequence[Document], *, by: User | None) -> None:
    """Move documents to the bin without asking retention. The caller has locked their rows."""
    now = timezone.now()
    for document in documents:
        document.binned_at, document.binned_by = now, by
        document.binned_example = withdraw(document.pk)  # What it had accepted keeps its class.
        document.group = document.claimed_by = document.claimed_until = None
        document.save()
        if document.binned_example:
            RESCORE.enqueue()
        after_classification(document)
        BINNED.record(by, document.pk)


@transaction.atomic
def restore_documents(ids: Sequence[uuid.UUID], *, by: User | None) -> Moved:
    """Take documents out of the bin. Holds and periods never block this."""
    documents = list(visible(by, binned_documents()).select_for_update().filter(pk__in=ids).order_by("pk"))
    for document in documents:
        was_example = document.binned_example
        document.binned_at = document.binned_by = document.binned_example = None
        document.save()
        if was_example:
            enrol_document(document)
        _resume_work(document)
        RESTORED.record(by, document.pk)
    if documents:
        RESCORE.enqueue()
    return Moved(len(documents), {})


def _resume_work(document: Document) -> None:
    """Queue the reading and indexing that were skipped while the document was in the bin."""
    reading = stored_reading(document)
    unread = reading is None or reading.problem
    if document.status == Status.QUEUED or (document.status == Status.CONFIRMED and unread):
        (READ_BACKLOG if document.retention_only else READ).enqueue(document.pk)
    if reading and SearchEntry.objects.filter(document=document, coverage=Coverage.WAITING).exists():
        INDEX.enqueue(document.pk)
    after_classification(document)
