"""Legal holds. A hold covers the documents that it was placed on, and their dossiers as they grow."""

import uuid
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from documents.models import Document
from documents.retention.custody.models import Custody, HeldDocument, Hold
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, lock_custody, with_dossiers

PLACED = Action("hold_placed", gettext_lazy("Put documents under a legal hold"))
RELEASED = Action("hold_released", gettext_lazy("Released a legal hold"))


def standing_holds() -> QuerySet[Hold]:
    return Hold.objects.filter(released_at=None)


def under_hold(hold: Hold | None = None) -> Q:
    """A filter for documents: those under this hold, or under any that stands."""
    held = HeldDocument.objects.filter(Q(hold=hold) if hold else Q(hold__released_at=None)).values("document")
    dossiers = Custody.objects.filter(pk__in=held).exclude(dossier="").values("dossier")
    return Q(pk__in=held) | Q(pk__in=Custody.objects.filter(dossier__in=dossiers).values("pk"))


def held_among(ids: Iterable[uuid.UUID]) -> set[uuid.UUID]:
    held = Document.with_binned.filter(under_hold()).values_list("pk", flat=True)
    return {pk for chunk in chunks(ids) for pk in held.filter(pk__in=chunk)}


def holds_on(document: Document) -> QuerySet[Hold]:
    held = HeldDocument.objects.filter(document__in=with_dossiers([document.pk]))
    return standing_holds().filter(pk__in=held.values("hold"))


@transaction.atomic
def place_hold(ids: Iterable[uuid.UUID], reason: str, *, by: User | None) -> Hold:
    hold = Hold.objects.create(reason=cleaned_reason(reason), placed_by=by)
    extend_hold(hold, ids, by=by)
    return hold


@transaction.atomic
def extend_hold(hold: Hold, ids: Iterable[uuid.UUID], *, by: User | None) -> int:
    lock_custody()
    if not standing_holds().filter(pk=hold.pk).exists():
        raise ConflictError("hold_released", _("That hold has been released."))
    count = 0
    for chunk in chunks(ids):
        stored = Document.with_binned.filter(pk__in=chunk).values_list("pk", flat=True)
        rows = [HeldDocument(hold=hold, document_id=pk) for pk in stored]
        count += len(HeldDocument.objects.bulk_create(rows, ignore_conflicts=True))
    if not count:
        raise RefusedError("nothing_selected", _("Select at least one document."))
    PLACED.record(by, hold.pk, documents=count)
    return count


@transaction.atomic
def release_hold(hold: Hold, reason: str, *, by: User | None) -> None:
    values = {"released_by": by, "released_at": timezone.now(), "release_reason": cleaned_reason(reason)}
    lock_custody()
    if not standing_holds().filter(pk=hold.pk).update(**values):
        raise ConflictError("hold_released", _("That hold has been released."))
    RELEASED.record(by, hold.pk)
