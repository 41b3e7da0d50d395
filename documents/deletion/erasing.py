"""The only code that deletes a document."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.jobs import KINDS
from core.models import Job, User
from documents import hooks
from documents.deletion.leftovers import queue_clearing
from documents.fulltext.index import forget_documents
from documents.hooks import Way
from documents.inflow.jobs import forget_in_reports
from documents.jobs import RESCORE
from documents.mail.standing import spent_covers
from documents.models import BulkDecision, Document
from models_registry.base import withdraw
from models_registry.corpus import forget_text

ERASED = Action("document_erased", _("Erased a document"))


@dataclass(frozen=True)
class Erased:
    gone: list[uuid.UUID]
    kept: dict[uuid.UUID, str]
    """The obstacle of each document that stayed."""


@transaction.atomic
def erase_documents(ids: Sequence[uuid.UUID], way: Way, *, by: User | None, series: str = "") -> Erased:
    """Erase the documents that nothing protects. Their files go once the outermost transaction commits.

    A disposal takes along each cover note whose last attachment goes, since its original holds their bytes.
    A caller that erases in many steps names them as a `series`, and calls `end_series` after the last.
    """
    if way is Way.BIN:
        raise ValueError("The bin erases nothing.")
    documents = list(Document.with_binned.select_for_update().filter(pk__in=ids).order_by("pk"))
    kept = hooks.obstacles(documents, way) if documents else {}
    going = [document for document in documents if document.pk not in kept]
    gone = [document.pk for document in going]
    covers = list(spent_covers(gone).values_list("pk", flat=True)) if gone and way is Way.DISPOSAL else []
    _erase(going, way, by, series)
    if covers:
        _erase(_unprotected(covers), way, by, series)
    return Erased(gone, kept)


def _unprotected(ids: Sequence[uuid.UUID]) -> list[Document]:
    """Lock and return the cover notes that may go too. One with its own rule waits for its own batch."""
    rows = Document.with_binned.select_for_update(of=["self"]).filter(pk__in=ids, record__rule=None)
    documents = list(rows.order_by("pk"))
    kept = hooks.obstacles(documents, Way.ERASURE) if documents else {}
    return [document for document in documents if document.pk not in kept]


def _erase(going: Sequence[Document], way: Way, by: User | None, series: str) -> None:
    if not (gone := [document.pk for document in going]):
        return
    for hook in hooks.ERASE:
        hook(going)
    _unlearn(going)
    forget_documents(going, purge=False)
    _drop_mentions({str(pk) for pk in gone})
    queue_clearing(going, series)
    Document.with_binned.filter(pk__in=gone).delete()
    for pk in gone:
        ERASED.record(by, pk, way=way.value)


def _unlearn(documents: Sequence[Document]) -> None:
    """Remove the documents' examples and training texts.

    The examples were not wrong, so what they had accepted keeps its class and that class's period.
    """
    for document in documents:
        forget_text(document.pk)
        if withdraw(document.pk):
            RESCORE.enqueue()


def _drop_mentions(ids: set[str]) -> None:
    # A running job finds its document gone.
    Job.objects.filter(kind__in=KINDS, subject__in=ids).exclude(state=Job.State.RUNNING).delete()
    for bulk in BulkDecision.objects.select_for_update():
        # Its job counts places, so an item is emptied and not removed.
        items = [[None, *item[1:]] if item[0] in ids else item for item in bulk.items]
        if items != bulk.items:
            BulkDecision.objects.filter(pk=bulk.pk).update(items=items)
    forget_in_reports(ids)
