"""The feed of changes, which other systems follow with a cursor.

A change gets its number only after it has been committed, from the next reader, under the lock. So a change
that commits late gets a late number, and no cursor has passed it.
"""

from datetime import timedelta
from typing import NamedTuple

from django.core import signing
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.models import User
from documents.access import visible
from documents.handover.keeping import catch_up, lock_handover
from documents.handover.models import Change, Feed
from documents.models import Document

KEPT_FOR = timedelta(days=90)
NUMBERED_TOGETHER = 5000
LATEST = "latest"

_signer = signing.Signer(salt="changes")


class ExpiredError(RefusedError):
    status = 410


class Stretch(NamedTuple):
    items: list[Change]
    next: str
    more: bool


def changes_after(cursor: str, limit: int, viewer: User) -> Stretch:
    """Return the viewer's next changes after a cursor. With no cursor, start at the oldest that is kept."""
    catch_up()
    unnumbered = _number()
    last = _feed().last
    after = last if cursor == LATEST else _position(cursor) if cursor else 0
    changes = Change.objects.filter(number__gt=after, number__lte=last).order_by("number")
    if viewer.is_confined:
        theirs = visible(viewer, Document.with_binned).filter(pk=OuterRef("document_id"))
        changes = changes.filter(Q(Exists(theirs)) | Q(unit_id__in=viewer.units.values("pk")))
    items = list(changes[: limit + 1])
    if cursor and not _feed().dropped <= after <= last:  # Asked last, since they may have gone meanwhile.
        message = _("The changes after that cursor are no longer kept. List the documents, and start again.")
        raise ExpiredError("cursor_expired", message)
    full, items = len(items) > limit, items[:limit]
    reached = max([after, *(item.number or 0 for item in items)])
    if not full:
        reached = max(reached, min(last, _yesterdays())) if viewer.is_confined else last
    return Stretch(items, _signer.sign(str(reached)), full or unnumbered)


def _yesterdays() -> int:
    """The number of the last change that is a day old.

    A quiet unit's cursor moves up to it, so that it neither expires nor shows other units at work.
    """
    earlier = Change.objects.filter(at__lt=timezone.now() - timedelta(days=1)).order_by("-at")
    return max(earlier.values_list("number", flat=True).first() or 0, _feed().dropped)


def drop_old_changes() -> None:
    while _number():
        pass
    old = Change.objects.filter(at__lt=timezone.now() - KEPT_FOR).exclude(number=None)
    while batch := list(old.order_by("at").values_list("pk", flat=True)[:NUMBERED_TOGETHER]):
        with transaction.atomic():
            lock_handover()
            going, feed = Change.objects.filter(pk__in=batch), _feed()
            feed.dropped = max(feed.dropped, going.aggregate(last=Max("number", default=0))["last"])
            feed.save()
            going.delete()


def _feed() -> Feed:
    return Feed.objects.filter(pk=1).first() or Feed(pk=1)


def _position(cursor: str) -> int:
    try:
        return int(_signer.unsign(cursor))
    except (signing.BadSignature, UnicodeError):
        raise RefusedError("invalid_cursor", _("That cursor does not belong to this list.")) from None


def _number() -> bool:
    """Number a batch of changes, and say whether more may wait."""
    waiting = Change.objects.filter(number=None)
    if not waiting.exists():
        return False
    with transaction.atomic():
        lock_handover()
        free = waiting.order_by("pk").select_for_update(skip_locked=True)  # An erasure is deleting the rest.
        if ids := list(free.values_list("pk", flat=True)[:NUMBERED_TOGETHER]):
            feed = _feed()
            shift = feed.last + 1 - ids[0]
            Change.objects.filter(pk__in=ids).update(number=F("pk") + shift)
            feed.last = ids[-1] + shift
            feed.save()
    return len(ids) == NUMBERED_TOGETHER
