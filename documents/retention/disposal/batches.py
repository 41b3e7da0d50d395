"""A disposal batch's steps between draft and execution. Each step updates the batch that it is given."""

import datetime
import uuid
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery
from django.forms import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ForbiddenError, RefusedError
from core.models import Unit, User
from core.text import storable
from documents.models import Document
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, lock_custody
from documents.retention.disposal.acknowledging import notes_to_acknowledge
from documents.retention.disposal.drafts import list_records
from documents.retention.disposal.models import Batch, Item, Line, Organisation, Spared
from documents.retention.disposal.steps import begin_step, end_step

SUBMITTED = Action("batch_submitted", gettext_lazy("Submitted a disposal batch"))
SENT_BACK = Action("batch_sent_back", gettext_lazy("Sent a disposal batch back"))
APPROVED = Action("batch_approved", gettext_lazy("Approved a disposal batch"))
PUBLISHED = Action("batch_notice", gettext_lazy("Recorded a disposal batch's public notice"))
TAKEN_OUT = Action("batch_objection", gettext_lazy("Took a record out of a batch after an objection"))
CANCELLED = Action("batch_cancelled", gettext_lazy("Cancelled a disposal batch"))

LONGEST_PLACE = 300


@transaction.atomic
def submit_batch(batch: Batch, *, by: User, seen: int | None = None) -> None:
    """Number a draft and freeze it for approval. Records that can no longer be eliminated drop out first."""
    begin_step(batch, Batch.State.DRAFT, by=by, seen=seen)
    count = list_records(batch, batch.listed().order_by("pk").values_list("document_id", flat=True))
    if batch.number is None:
        batch.year = timezone.localdate().year
        batch.number = (Batch.objects.filter(year=batch.year).aggregate(last=Max("number"))["last"] or 0) + 1
    batch.state, batch.submitted_by, batch.submitted_at = Batch.State.SUBMITTED, by, timezone.now()
    batch.organisation = model_to_dict(Organisation.current(), exclude=["id"])
    batch.returned_by, batch.return_reason = None, ""
    batch.preparers.add(by)
    end_step(batch, SUBMITTED, by, number=str(batch), records=count, notice=batch.with_notice)


@transaction.atomic
def send_back(batch: Batch, reason: str, *, by: User, seen: int | None = None) -> None:
    begin_step(batch, Batch.State.SUBMITTED, by=by, seen=seen)
    batch.returned_by, batch.return_reason = by, cleaned_reason(reason)
    batch.state, batch.organisation = Batch.State.DRAFT, None
    batch.submitted_by = batch.submitted_at = None
    batch.items.exclude(state=Item.State.LISTED).delete()
    end_step(batch, SENT_BACK, by, number=str(batch))


@transaction.atomic
def approve_batch(batch: Batch, acknowledged: Iterable[str], *, by: User, seen: int | None = None) -> None:
    """Approve a batch that someone else prepared. `acknowledged` holds the keys of `notes_to_acknowledge`."""
    begin_step(batch, Batch.State.SUBMITTED, by=by, seen=seen)
    if batch.preparers.filter(pk=by.pk).exists():
        raise ForbiddenError(
            "second_person", _("You helped to prepare this batch, so another person approves it.")
        )
    points = notes_to_acknowledge(batch)
    if points.keys() - set(acknowledged):
        message = _("Read and tick every item. One of them may have changed after you opened the page.")
        raise RefusedError("not_acknowledged", message)
    overrides = 0
    for point in points.values():
        if point.line:
            Line.objects.filter(pk=point.line.pk).update(approved=point.facts)
        for chunk in chunks(point.overrides):
            overrides += batch.items.filter(document_id__in=chunk).update(by_override=True)
    batch.state, batch.approved_by, batch.approved_at = Batch.State.APPROVED, by, timezone.now()
    end_step(batch, APPROVED, by, number=str(batch), overrides=overrides)


@transaction.atomic
def publish_notice(
    batch: Batch, published_on: datetime.date | None, where: str, *, by: User, seen: int | None = None
) -> None:
    """Record or correct the public notice's publication. Its date is a local one, as a gazette prints it."""
    begin_step(batch, Batch.State.APPROVED, by=by, seen=seen)
    if not batch.with_notice:
        raise RefusedError("no_notice", _("This batch was approved without a public notice."))
    if (
        published_on is None
        or not timezone.localdate(batch.approved_at) <= published_on <= timezone.localdate()
    ):
        raise RefusedError("invalid_date", _("Give a date of publication between the approval and today."))
    where = storable(where)
    if not 0 < len(where) <= LONGEST_PLACE:
        message = _("Say where the notice was published, in at most %(most)d characters.")
        raise RefusedError("invalid_place", message % {"most": LONGEST_PLACE})
    batch.published_on, batch.published_in = published_on, where
    end_step(batch, PUBLISHED, by, number=str(batch), date=published_on.isoformat())


@transaction.atomic
def take_out(batch: Batch, ids: Sequence[uuid.UUID], *, by: User) -> int:
    """Spare records of an approved batch after an objection, and return their number.

    The approved list still counts them, and the certificate does not.
    """
    begin_step(batch, Batch.State.APPROVED, by=by, seen=None)
    items = [item for chunk in chunks(ids) for item in batch.listed().filter(document_id__in=chunk)]
    if not items:
        raise RefusedError("nothing_selected", _("Select at least one document."))
    for item in items:
        item.state, item.spared = Item.State.SPARED, Spared.OBJECTION
        item.save()
        end_step(batch, TAKEN_OUT, by, number=str(batch), document=str(item.document_id))
    return len(items)


@transaction.atomic
def cancel_batch(batch: Batch, *, by: User, seen: int | None = None) -> None:
    begin_step(batch, Batch.State.DRAFT, Batch.State.SUBMITTED, Batch.State.APPROVED, by=by, seen=seen)
    batch.listed().update(state=Item.State.RELEASED)
    batch.state, batch.cancelled_by, batch.closed_at = Batch.State.CANCELLED, by, timezone.now()
    batch.return_reason = ""
    end_step(batch, CANCELLED, by, number=str(batch))


def follow_erasure(documents: Sequence[Document]) -> None:
    """Update the batches that list documents which are being erased.

    A draft forgets them. Any other batch keeps their unit, and notes that they were erased outside it.
    """
    lock_custody()
    name = Document.with_binned.filter(pk=OuterRef(OuterRef("document_id"))).values("unit")
    unit = Unit.objects.filter(name=Subquery(name)).values("pk")
    for chunk in chunks(document.pk for document in documents):
        Item.objects.filter(document_id__in=chunk).update(unit=Subquery(unit))
        items = Item.objects.filter(document_id__in=chunk, state=Item.State.LISTED)
        items.filter(batch__state=Batch.State.DRAFT).delete()
        items.update(state=Item.State.SPARED, spared=Spared.ERASED)
