"""Legal holds. A hold covers the documents that it was placed on or has found, and their dossiers."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    Max,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.inserting import insert_from
from core.models import User
from documents.access import visible
from documents.bundles.models import Part
from documents.models import Document
from documents.retention.custody.dates import today
from documents.retention.custody.matching import matches_among, searches
from documents.retention.custody.models import Clearance, Criterion, Custody, HeldDocument, Hold
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import (
    catch_up,
    chunks,
    documents_of,
    dossiers_of,
    lock_custody,
    mark_outdated,
    with_dossiers,
)
from documents.retention.custody.sharing import of_own_units, require_own_dossiers
from documents.retention.custody.terms import State
from documents.retention.models import Destination

PLACED = Action("hold_placed", gettext_lazy("Put documents under a legal hold"))
RELEASED = Action("hold_released", gettext_lazy("Released a legal hold"))

TERMS_AT_ONCE = 100  # A job computes the others.


@dataclass(frozen=True)
class Effect:
    """What releasing a hold would do, to its documents and their dossiers."""

    covered: int
    freed: int  # Under no other hold.
    due: int  # Of those freed, the records whose period has ended in elimination.
    resumed: int  # Of those freed, the records whose suspended period runs again.
    unprotected: int  # Of those freed, the ones with no rule, which an administrator may erase.
    outdated: int  # Of those freed, the ones whose dates are still being computed, so that `due` may change.


def holds_for(viewer: User | None) -> QuerySet[Hold]:
    """The holds whose reasons and criteria the viewer may read.

    Of any other hold, they learn only that it covers a document.
    """
    return of_own_units(viewer, Hold.objects.all())


def standing_holds(viewer: User | None = None) -> QuerySet[Hold]:
    return holds_for(viewer).filter(released_at=None)


def counted_holds(viewer: User | None = None) -> QuerySet[Hold]:
    """The viewer's holds, each with the count of their `documents` and with `why_released`.

    That is empty if someone of another unit wrote it.
    """
    held = (
        visible(viewer, HeldDocument.objects)
        .filter(hold=OuterRef("pk"))
        .values("hold")
        .annotate(count=Count("*"))
    )
    rows = holds_for(viewer).select_related("placed_by", "released_by").prefetch_related("criteria")
    why: F | Case = F("release_reason")
    if viewer and viewer.is_confined:
        colleagues = of_own_units(viewer, User.objects.all())
        why = Case(When(released_by__in=colleagues, then=why), default=Value(""), output_field=TextField())
    return rows.annotate(documents=Coalesce(Subquery(held.values("count")), 0), why_released=why)


def under_hold(hold: Hold | None = None) -> Q:
    """A filter for documents: those under this hold, or under any that stands."""
    return _under(Q(hold=hold) if hold else Q(hold__released_at=None))


def covered_by_holds() -> Q:
    """The same as `under_hold`, for listing them: it starts from the holds and not from every document."""
    return _covered_by(HeldDocument.objects.filter(hold__released_at=None))


def held_among(ids: Iterable[uuid.UUID]) -> set[uuid.UUID]:
    """The documents among these that are under a hold, by themselves or through their dossier.

    The holds' searches are made afresh, so a document counts even before a hold has taken it in.
    """
    asked, found = searches(), set()
    held = HeldDocument.objects.filter(hold__released_at=None)
    for chunk in chunks(ids):
        found |= set(held.filter(document__in=chunk).values_list("document", flat=True))
        rest = [pk for pk in chunk if pk not in found]
        found |= in_dossiers_of(rest, Q(Exists(held.filter(document=OuterRef("pk")))))
        found = found.union(*matches_among(documents_of(rest), asked).values())
    return found


def in_dossiers_of(ids: list[uuid.UUID], member: Q) -> set[uuid.UUID]:
    """The documents among these whose dossier has a document that fits `member`."""
    dossiers = dossiers_of(ids)
    members = Document.with_binned.filter(member, custody__dossier__in=set(dossiers.values()))
    having = set(members.values_list("custody__dossier", flat=True).distinct())
    return {pk for pk, dossier in dossiers.items() if dossier in having}


def holds_on(document: Document) -> QuerySet[Hold]:
    held = HeldDocument.objects.filter(document__in=with_dossiers([document.pk]))
    return standing_holds().filter(pk__in=held.values("hold"))


def open_hold(reason: str, *, by: User | None) -> Hold:
    """Create a hold that covers nothing yet. Give it documents or criteria in the same transaction."""
    hold = Hold.objects.create(reason=cleaned_reason(reason), placed_by=by)
    take_over(hold, by)
    return hold


def take_over(hold: Hold, by: User | None) -> None:
    """Give the hold this user's units, so that nobody who sees fewer can read what the user wrote in it."""
    hold.units.set(by.units.all() if by else [])


@transaction.atomic
def place_hold(ids: Iterable[uuid.UUID], reason: str, *, by: User | None) -> Hold:
    hold = open_hold(reason, by=by)
    extend_hold(hold, ids, by=by)
    return hold


def extend_hold(hold: Hold, ids: Iterable[uuid.UUID], *, by: User | None) -> int:
    return hold_documents(hold, [documents_of(chunk) for chunk in chunks(ids)], by=by)


@transaction.atomic
def hold_documents(hold: Hold, selections: list[QuerySet[Document]], *, by: User | None) -> int:
    """Put the selected documents under the hold, without loading any, and return their number."""
    lock_standing(hold, by)
    selections = [visible(by, documents) for documents in selections]
    if not (count := sum(documents.count() for documents in selections)):
        raise RefusedError("nothing_selected", _("Select at least one document."))
    cover(hold.pk, selections)
    PLACED.record(by, hold.pk, documents=count)
    return count


def lock_standing(hold: Hold, by: User | None = None) -> None:
    """Take custody's lock, and refuse a hold that has been released or is not the user's."""
    lock_custody()
    if not standing_holds().filter(pk=hold.pk).exists():
        raise ConflictError("hold_released", _("That hold has been released."))
    if by and by.is_confined and not holds_for(by).filter(pk=hold.pk).exists():
        require_every_unit(by)


def cover(hold_id: int, selections: Iterable[QuerySet[Document]]) -> int:
    """Add to a hold the documents that it lacks, and return their number. Call under `lock_custody`."""
    rows = HeldDocument.objects.filter(hold=hold_id)
    newest, count = HeldDocument.objects.order_by("-pk").values_list("pk", flat=True).first() or 0, 0
    for documents in selections:
        # With NOT EXISTS, PostgreSQL may read the growing table again for each row that it adds.
        ids = documents.order_by().values("pk")
        known = rows.filter(document__in=ids).values("document")
        new = Document.with_binned.filter(pk__in=ids.difference(known))
        count += insert_from(HeldDocument, new, hold=hold_id, document=F("pk"))
    if count:
        _reschedule(HeldDocument.objects.filter(pk__gt=newest))
    return count


def release_effect(hold: Hold, viewer: User | None = None) -> Effect:
    """Count what releasing the hold would do, from the stored terms.

    A period that the hold suspends still has days to run, so it never counts as due.
    """
    freed = ~_under(Q(hold__released_at=None) & ~Q(hold=hold))
    ended = Q(custody__state=State.DATED, custody__destination=Destination.ELIMINATION)
    rows = visible(viewer, _with_mates(HeldDocument.objects.filter(hold=hold))).annotate(freed=freed)
    groups = rows.values_list("freed").annotate(
        Count("pk"),
        due=Count("pk", filter=ended & Q(custody__ends_on__lt=today())),
        resumed=Count("pk", filter=Q(custody__state=State.SUSPENDED)),
        unprotected=Count("pk", filter=Q(record__rule=None)),
        outdated=Count("pk", filter=Q(custody__outdated=True, record__rule__isnull=False)),
    )
    counts = {is_freed: rest for is_freed, *rest in groups}
    return Effect(sum(rest[0] for rest in counts.values()), *counts.get(True, (0, 0, 0, 0, 0)))


@transaction.atomic
def release_hold(hold: Hold, reason: str, *, by: User | None) -> None:
    """End a hold, and forget its people and searches.

    Suspended periods still leave out the hold's days, so it keeps its documents and gains the other members
    of their dossiers. No term then depends on a member that may leave or be erased.
    """
    values = {"released_by": by, "release_reason": cleaned_reason(reason)}
    lock_standing(hold, by)
    criteria = Criterion.objects.filter(hold=hold)
    if criteria.exists():  # Whatever it has found, so that the refusal says nothing of what other units have.
        require_every_unit(by)
    _require_own_documents(hold, by)
    cover(hold.pk, [found for search in searches(criteria) for found in search.everywhere()])
    forget_criteria(criteria)
    cover(hold.pk, [_with_mates(HeldDocument.objects.filter(hold=hold))])
    Hold.objects.filter(pk=hold.pk).update(released_at=timezone.now(), **values)
    _reschedule(HeldDocument.objects.filter(hold=hold))
    RELEASED.record(by, hold.pk)


def forget_criteria(criteria: QuerySet[Criterion]) -> None:
    """Delete people and searches of holds. Archivists' clearances go with the last of them."""
    criteria.delete()
    if newest := newest_criterion():  # After a restore, the ids above it are given out again.
        Clearance.objects.filter(up_to__gt=newest).update(up_to=newest)
    else:
        Clearance.objects.all().delete()


def newest_criterion() -> int:
    return Criterion.objects.aggregate(newest=Max("pk"))["newest"] or 0


def _require_own_documents(hold: Hold, by: User | None) -> None:
    """Refuse a confined user if the hold keeps another unit's document, even through a dossier or a split."""
    covered = _with_mates(HeldDocument.objects.filter(hold=hold))
    require_own_dossiers(by, covered)
    parts = Part.objects.filter(Q(whole__in=covered) | Q(document__in=covered))
    family = Q(pk__in=parts.values("whole")) | Q(pk__in=parts.values("document"))
    require_own_dossiers(by, Document.with_binned.filter(family))


def _under(holds: Q) -> Q:
    held = HeldDocument.objects.filter(holds)
    dossiers = Custody.objects.filter(pk__in=held.values("document"), dossier__gt="").values("dossier")
    in_one = Custody.objects.filter(pk=OuterRef("pk"), dossier__gt="").filter(dossier__in=dossiers)
    return Q(Exists(held.filter(document=OuterRef("pk")))) | Q(Exists(in_one))


def _with_mates(rows: QuerySet[HeldDocument]) -> QuerySet[Document]:
    return Document.with_binned.filter(_covered_by(rows))


def _covered_by(rows: QuerySet[HeldDocument]) -> Q:
    """A filter for the held documents and their dossiers, which reads no document to find them."""
    held = rows.order_by().values("document")
    dossiers = Custody.objects.filter(pk__in=held).exclude(dossier="").values("dossier")
    return Q(pk__in=held.union(Custody.objects.filter(dossier__in=dossiers).values("pk"), all=True))


def _reschedule(rows: QuerySet[HeldDocument]) -> None:
    """Compute again the terms of the held documents, and of their dossiers, whose rule a hold suspends."""
    documents = _with_mates(rows).filter(custody__isnull=False, record__rule__suspended_by_holds=True)
    if documents.exists():
        mark_outdated(documents)
        catch_up(TERMS_AT_ONCE)
