"""Destroying an approved batch's records. Each chunk is one transaction, so the work can stop anywhere."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import RefusedError
from core.jobs import RETRY_DELAY, Claim, JobKind
from core.models import Job, User
from documents.access import seen_by
from documents.deletion.erasing import erase_documents
from documents.deletion.examples import last_examples
from documents.deletion.leftovers import end_series
from documents.hooks import Way
from documents.models import Document
from documents.retention.custody.scheduling import documents_of, lock_custody
from documents.retention.disposal.checking import why_spared
from documents.retention.disposal.models import Batch, Item, Spared
from documents.retention.disposal.steps import begin_step, end_step
from models_registry.models import Example

ORDERED = Action("batch_ordered", gettext_lazy("Ordered a disposal batch's execution"))
RESUMED = Action("batch_resumed", gettext_lazy("Resumed a disposal batch's execution"))
FINISHED = Action("batch_executed", gettext_lazy("Finished executing a disposal batch"))

CHUNK = 100


@transaction.atomic
def execute_batch(batch: Batch, *, by: User, accept_loss: bool = False, seen: int | None = None) -> None:
    """Order a batch's execution, which a job carries out.

    `accept_loss` lets templates lose their last example.
    """
    begin_step(batch, Batch.State.APPROVED, by=by, seen=seen)
    if batch.awaits_notice:
        if batch.wait_ends_on is None:
            raise RefusedError("notice_needed", _("Record the notice's publication first."))
        message = _("Objections may be made until the end of %(date)s.")
        raise RefusedError(
            "notice_wait", message % {"date": date_format(batch.wait_ends_on, "SHORT_DATE_FORMAT")}
        )
    items = list(batch.listed())
    spared = why_spared(batch, items)
    offers = last_examples([item.document_id for item in items if item.document_id not in spared])
    if offers and not accept_loss:
        message = _("A template would lose its last example. Confirm another, or accept the loss.")
        raise RefusedError("last_example", message)
    batch.accepted_losses = [offer.template_class.pk for offer in offers]
    batch.state, batch.executed_by, batch.executed_at = Batch.State.EXECUTING, by, timezone.now()
    end_step(batch, ORDERED, by, number=str(batch), records=len(items), examples_lost=len(offers))
    EXECUTE.enqueue(batch.pk)


def job_of(batch: Batch) -> Job | None:
    """The batch's job that is waiting or running or, if there is none, the one that failed."""
    jobs = Job.objects.filter(kind=EXECUTE.name, subject=str(batch.pk))
    return min(jobs, key=lambda job: job.state == Job.State.FAILED, default=None)


@transaction.atomic
def resume_batch(batch: Batch, *, by: User) -> None:
    begin_step(batch, Batch.State.EXECUTING, by=by, seen=None)
    job = job_of(batch)
    if job is None or job.state == Job.State.FAILED:
        EXECUTE.enqueue(batch.pk)
        end_step(batch, RESUMED, by, number=str(batch))


def _execute(claim: Claim) -> None:
    """Eliminate the next chunk of records or, once they have left no trace, close the batch."""
    batch = Batch.objects.filter(pk=int(claim.subject), state=Batch.State.EXECUTING).first()
    if batch is None:
        return
    ids = list(batch.listed().order_by("pk").values_list("document_id", flat=True)[:CHUNK])
    # In this job, so that a file which cannot be deleted fails on the batch's own page.
    traceless = not ids and end_series(_series(batch))
    with claim.completing():
        if ids:
            _eliminate(batch, ids)
            EXECUTE.enqueue(batch.pk)
        elif traceless:
            _certify(batch)
        else:
            EXECUTE.enqueue_later(batch.pk, RETRY_DELAY)


def _series(batch: Batch) -> str:
    return f"batch {batch.pk}"


def _eliminate(batch: Batch, ids: Sequence[uuid.UUID]) -> None:
    """Check these records once more, erase those that may go, and note why the others were spared."""
    # The documents first and custody second, as every erasure locks them.
    list(Document.with_binned.select_for_update().filter(pk__in=ids).order_by("pk").values_list("pk"))
    lock_custody()
    items = list(batch.listed().filter(document_id__in=ids))
    going = {item.document_id for item in items}
    spared = why_spared(batch, items)
    moved = (
        documents_of(going).exclude(own) if (own := seen_by(batch.executed_by)) else Document.objects.none()
    )
    spared |= dict.fromkeys(moved.values_list("pk", flat=True), Spared.MOVED)
    spared |= dict.fromkeys(_unaccepted_losses(batch, list(going - spared.keys())), Spared.EXAMPLE)
    free = list(going - spared.keys())
    erased = erase_documents(free, Way.DISPOSAL, by=batch.executed_by, series=_series(batch))
    batch.items.filter(document_id__in=erased.gone).update(
        state=Item.State.ELIMINATED, spared="", eliminated_at=timezone.now()
    )
    # The erasure's own check may have raised a question, or found a hold.
    spared |= why_spared(batch, [item for item in items if item.document_id in erased.kept])
    for pk in going.difference(erased.gone):
        batch.items.filter(document_id=pk).update(
            state=Item.State.SPARED, spared=spared.get(pk, Spared.NOT_DUE)
        )


def _unaccepted_losses(batch: Batch, ids: list[uuid.UUID]) -> list[uuid.UUID]:
    """The documents among these that are the last examples of a template whose loss nobody accepted."""
    classes = {offer.template_class.pk for offer in last_examples(ids)} - set(batch.accepted_losses)
    examples = Example.objects.filter(template_class__in=classes).values("document_id")
    teaching = Q(pk__in=examples) | Q(binned_example=True, template_class__in=classes)
    return list(Document.with_binned.filter(teaching, pk__in=ids).values_list("pk", flat=True))


def _certify(batch: Batch) -> None:
    lock_custody()
    batch.refresh_from_db()
    if batch.state == Batch.State.EXECUTING:
        batch.state, batch.closed_at = Batch.State.DONE, timezone.now()
        gone = batch.items.filter(state=Item.State.ELIMINATED).count()
        spared = batch.items.count() - gone
        end_step(batch, FINISHED, batch.executed_by, number=str(batch), eliminated=gone, spared=spared)


EXECUTE = JobKind("dispose", gettext_lazy("Execute a disposal batch"), _execute, priority=-1, max_attempts=5)
