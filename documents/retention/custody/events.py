"""Recording the events that start a period."""

import datetime
import uuid
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import storable
from documents.access import documents_for, visible
from documents.retention.custody.dates import EARLIEST, LATEST
from documents.retention.custody.models import Event
from documents.retention.custody.reasons import cleaned_reason
from documents.retention.custody.scheduling import chunks, documents_of, lock_custody, reschedule
from documents.retention.custody.sharing import require_own_dossiers, sparing_other_units
from documents.retention.protection.history import note
from documents.retention.protection.models import Act
from documents.retention.schedule.periods import MAX_EVENT_LENGTH
from documents.retention.starting import FILING, ROUTINE_EVENTS, event_key

RECORDED = Action("event_recorded", gettext_lazy("Recorded an event"))
WITHDRAWN = Action("event_withdrawn", gettext_lazy("Withdrew an event"))


def checked_date(date: datetime.date | None) -> datetime.date:
    if date is None or not EARLIEST <= date <= LATEST:
        message = _("Give a date between the years %(first)d and %(last)d.")
        raise RefusedError("invalid_date", message % {"first": EARLIEST.year, "last": LATEST.year})
    return date


def cleaned_event_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if len(name) > MAX_EVENT_LENGTH or (name and not event_key(name)):
        message = _("An event's name needs a letter, and has at most %(most)d characters.")
        raise RefusedError("invalid_event", message % {"most": MAX_EVENT_LENGTH})
    return name


@transaction.atomic
def record_event(
    ids: Iterable[uuid.UUID], date: datetime.date | None, name: str = "", *, by: User | None
) -> int:
    """Record an event for the documents, and return for how many it was new.

    Without a name, it is the event that each record's rule starts from.
    """
    date, name = checked_date(date), cleaned_event_name(name)
    lock_custody()
    events = []
    for chunk in chunks(ids):
        rows = documents_for(by).filter(pk__in=chunk).values_list("pk", "record__rule__current_event")
        for pk, starts_from in rows:
            if not name and starts_from is None:
                message = _("Name the event: a record with no confirmed rule does not say which it awaits.")
                raise RefusedError("event_name_needed", message)
            events.append(Event(document_id=pk, date=date, name=name or starts_from or FILING))
    return _keep(events, by)


@transaction.atomic
def file_on_own_dates(ids: Iterable[uuid.UUID], *, by: User | None) -> int:
    """Record each document's own date as its filing, where its rule waits for no other event."""
    lock_custody()
    dated = documents_for(by).filter(date__range=(EARLIEST, LATEST), record__rule__isnull=False)
    events = [
        Event(document_id=pk, date=date, name=starts_from or FILING)
        for chunk in chunks(ids)
        for pk, date, starts_from in dated.filter(pk__in=chunk).values_list(
            "pk", "date", "record__rule__current_event"
        )
        if date and event_key(starts_from) in ROUTINE_EVENTS
    ]
    return _keep(events, by)


@transaction.atomic
def accept_proposals(
    ids: Iterable[uuid.UUID], *, by: User | None, before: datetime.datetime | None = None
) -> int:
    """Record the events that the documents' fields propose; with `before`, only those proposed by then."""
    lock_custody()
    proposed = visible(by, Event.objects).filter(state=Event.State.PROPOSED)
    proposed = proposed.filter(created_at__lte=before) if before else proposed
    return _keep([event for chunk in chunks(ids) for event in proposed.filter(document__in=chunk)], by)


@transaction.atomic
def withdraw_event(event: Event, *, by: User | None, reason: str = "") -> None:
    """Take back a recorded event, or turn a proposal down."""
    reason = cleaned_reason(reason, required=False)
    lock_custody()
    require_own_dossiers(by, documents_of([event.document_id]))
    standing = Event.objects.filter(pk=event.pk).exclude(state=Event.State.WITHDRAWN)
    if not standing.update(state=Event.State.WITHDRAWN, by=by):
        raise ConflictError("event_withdrawn", _("That event was already withdrawn."))
    WITHDRAWN.record(by, event.document_id, date=event.date.isoformat())
    words = f"{event.name}: {date_format(event.date, 'SHORT_DATE_FORMAT')}"
    note(documents_of([event.document_id]), Act.EVENT_WITHDRAWN, before=words, reason=reason, by=by)
    reschedule([event.document_id])


def _keep(events: Sequence[Event], by: User | None) -> int:
    """Store events as recorded, and return how many were not yet. A proposed or withdrawn twin is reused."""
    ids = [event.document_id for event in events]
    stored = {
        (old.document_id, event_key(old.name), old.date): old
        for chunk in chunks(ids)
        for old in Event.objects.filter(document__in=chunk)
    }
    count = 0
    with sparing_other_units(by, map(documents_of, chunks(ids))):
        for new in events:
            event = stored.get((new.document_id, event_key(new.name), new.date), new)
            if event.pk is None or event.state != Event.State.RECORDED:
                event.state, event.by = Event.State.RECORDED, by
                event.save()
                RECORDED.record(by, event.document_id, date=event.date.isoformat())
                count += 1
    reschedule(ids)
    return count
