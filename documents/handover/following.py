"""The listeners that queue a new assessment when documents or units change. `keeping` does the work."""

import datetime
import uuid
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from core.models import Unit
from documents.disputes.models import Party
from documents.handover.feed import drop_old_changes
from documents.handover.keeping import AGAIN_AFTER, ASSESS, BATCH, follow_disputes, lock_handover, refresh
from documents.handover.models import Change, Standing, State, Verdict
from documents.models import Document, Status


def follow_ids(ids: Iterable[uuid.UUID]) -> None:
    ASSESS.enqueue_all(ids)


def follow_documents(documents: Sequence[Document]) -> None:
    """Queue changed documents for assessment. When an original goes to the bin, its copy takes its place."""
    answers = Verdict.objects.filter(other__in=[one for one in documents if one.binned_at], is_copy=True)
    if copies := list(answers.values_list("document", flat=True)):
        answers.delete()
    follow_ids([*(document.pk for document in documents), *copies])


def follow_values(*documents: Document) -> None:
    follow_ids(document.pk for document in documents)


def follow_details(documents: Sequence[Document]) -> None:
    """Queue documents whose name, unit, date or message changed. An unread one is assessed later anyway."""
    follow_ids(document.pk for document in documents if document.status != Status.QUEUED)


def follow_unit(old: str, new: str) -> None:
    """Follow a unit's renaming or merge. A merge moves documents, which the sweep then assesses."""
    units = dict(Unit.objects.filter(name__in=[old, new]).values_list("name", "pk"))
    if old in units:
        Change.objects.filter(unit_id=units[old]).update(unit_id=units[new])
        SWEEP.enqueue()
    else:
        Standing.objects.filter(unit=old).update(unit=new)


def follow_erasure(documents: Sequence[Document]) -> None:
    """Leave only an id in the feed, and free what waited for these documents."""
    ids = [document.pk for document in documents]
    units = dict(Unit.objects.filter(name__in={one.unit for one in documents}).values_list("name", "pk"))
    Change.objects.filter(document_id__in=ids).exclude(kind=Change.Kind.MOVED).delete()
    Change.objects.bulk_create(
        Change(kind=Change.Kind.ERASED, document_id=one.pk, unit_id=units.get(one.unit)) for one in documents
    )
    # The copy of a document that was handed over, and never withdrawn, must not go out in its place.
    given = Document.objects.filter(pk__in=ids, handed__isnull=False).values("pk")
    answers = Verdict.objects.filter(other__in=ids, is_copy=True)
    copies = list(answers.values_list("document", flat=True))
    answers.filter(other__in=given).update(other=None)
    keys = Standing.objects.filter(pk__in=ids).exclude(key="").values("key")
    behind = Standing.objects.filter(key__in=keys).values_list("pk", flat=True)
    parties = Party.objects.filter(conflict__parties__document__in=ids).values_list("document", flat=True)
    follow_ids({*behind, *copies, *parties} - set(ids))


def tend_handover() -> None:
    """Drop old changes, and queue what no listener hears of: an upgrade, a failed job, a confined user."""
    drop_old_changes()
    with transaction.atomic():
        follow_disputes()
    if _unsure().exists():  # It may read every document's row, so no lock is held.
        with transaction.atomic():
            SWEEP.enqueue()


def _unsure() -> QuerySet[Document]:
    moved = ~Q(standing__unit=F("unit"))
    across = Q(standing__original__isnull=False) & ~Q(standing__original__unit=F("unit"))
    stale = Q(standing=None) | Q(standing__state=State.READING) | moved | across
    return Document.with_binned.filter(stale).exclude(status=Status.QUEUED)


def _sweep(claim: Claim) -> None:
    """Assess a batch of documents whose standing may be outdated, oldest first, so originals come first."""
    documents = _unsure().order_by("uploaded_at", "pk")
    if claim.subject:
        moment, _space, pk = claim.subject.partition(" ")
        edge = datetime.datetime.fromisoformat(moment).replace(tzinfo=datetime.UTC)
        documents = documents.filter(Q(uploaded_at__gt=edge) | Q(pk__gt=pk), uploaded_at__gte=edge)
    batch = dict(documents.values_list("pk", "uploaded_at")[:BATCH])
    with claim.completing():
        lock_handover()
        refresh(batch, again_after=AGAIN_AFTER)
        if len(batch) == BATCH:
            last, at = batch.popitem()
            SWEEP.enqueue(f"{at.replace(tzinfo=None).isoformat()} {last}")


SWEEP = JobKind(
    "assess_archive", _("See which earlier documents are ready"), _sweep, priority=ASSESS.priority - 1
)
