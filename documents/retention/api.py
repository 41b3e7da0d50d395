"""The routes of records: their list, and each one's rule, events and dossier."""

import datetime
import uuid
from functools import partial
from typing import Any, Literal

from django.db import transaction
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS, EVERYONE
from core.api import ApiRequest, Error, Token
from core.cursors import LARGEST_ID, Page, Paging, page_of
from core.dates import parse_date
from core.errors import ConflictError, RefusedError
from core.models import User
from core.text import storable
from documents.access import document_for, documents_for, visible
from documents.models import Document
from documents.retention.custody.dossiers import set_dossier
from documents.retention.custody.events import record_event
from documents.retention.custody.holds import held_among, holds_for, under_hold
from documents.retention.custody.listing import VIEWS, custody_of, in_view, with_custody
from documents.retention.custody.models import Event
from documents.retention.custody.numbers import issuer_named, numbered, of_one_issuer
from documents.retention.custody.scheduling import with_dossiers
from documents.retention.decisions import REASON_NEEDED, Seen, confirm_records
from documents.retention.dossiers.effects import effect_of
from documents.retention.models import Rule
from documents.retention.records import needs_rule
from documents.retention.schedule.api import RuleOut
from documents.retention.schedule.rules import usable_rules
from documents.retention.suggestions.awaiting import await_corrections, await_suggestion
from documents.retention.suggestions.state import correction_on_its_way

MOST_EVENTS = 1000
WAITING = "waiting"

router = Router(tags=["retention"], auth=Token(ARCHIVISTS))


class RecordOut(Schema):
    id: uuid.UUID
    file: str
    external_id: str
    version: int | None = Field(description="Grows with every decision. Null until the document is read.")
    rule: RuleOut | None = Field(description="Null until a person confirms one.")
    suggested: RuleOut | None
    confidence: float | None
    source: str | None = Field(description="model, similar, template, scope_notes or fallback.")
    unfamiliar: bool = Field(description="Its text is unlike anything decided, so `suggested` is a guess.")
    awaited: bool = Field(description="Its suggestion is on its way, or is being renewed after a correction.")
    state: str = Field(
        description="dated, or why there is no date: no_rule, dossier, incomplete, event, proposal."
    )
    phase: str = Field(description="current, intermediate, due or permanent.")
    next_date: datetime.date | None = Field(description="The last day of its phase.")
    kept_until: datetime.date | None
    destination: str | None
    awaited_event: str | None
    held: bool
    dossier: str | None
    in_question: bool = Field(description="A change that may shorten its protection waits for an archivist.")


class RecordFilters(Paging):
    view: Literal[(*VIEWS, WAITING)] = Field(  # type: ignore[valid-type]
        "all", description="`all` have a rule; `waiting` have none yet. The others are those of Due dates."
    )
    rule: int | None = Field(None, ge=1, le=LARGEST_ID, description="The confirmed rule's id.")
    hold: int | None = Field(None, ge=1, le=LARGEST_ID, description="A hold's id.")
    unit: str = Field("", description="Exactly this one.")


class EventOut(Schema):
    name: str
    date: datetime.date
    state: str = Field(description="recorded, or proposed by a field.")


class RetentionOut(RecordOut):
    events: list[EventOut] = Field(description="Its own and its dossier's.")
    alternatives: list[RuleOut] = Field(description="The next best suggestions, best first.")


class ConfirmationIn(Schema):
    rule: int = Field(description="A rule's id.")
    version: int = Field(
        ge=1, le=2**31 - 1, description="The record's version that you saw; 409 if it is stale."
    )
    reason: str = Field(
        "", description="Needed if the rule may be shorter than the standing or suggested one."
    )


class EventIn(Schema):
    date: str = Field(description="2025-12-31 or 31/12/2025.")
    name: str = Field("", description="By default, the event that the record's rule starts from.")


class AddressedEventIn(EventIn):
    id: uuid.UUID | None = None
    external_id: str = ""
    dossier: str = Field("", description="A policy or process number. Give this, `id` or `external_id`.")
    issuer: str = Field("", description="A top-level template. Needed where several issuers use the number.")


class EventsIn(Schema):
    events: list[AddressedEventIn] = Field(max_length=MOST_EVENTS)


class RecordedOut(Schema):
    recorded: int = Field(description="Events that were already recorded are not counted.")


class DossierIn(Schema):
    number: str = Field(description="Empty takes the record out of its dossier.")
    issuer: str = Field("", description="A top-level template, where several issuers use the number.")
    beside: uuid.UUID | None = Field(None, description="Or a document of the very dossier that is meant.")
    reason: str = Field("", description="Needed to leave a dossier, if that shortens a period.")


ANSWERS = {200: RetentionOut, codes_4xx: Error}


@router.get("/retention/records", response={200: Page[RecordOut], codes_4xx: Error})
def list_records(request: ApiRequest, filters: Query[RecordFilters]) -> dict[str, Any]:
    """List records, oldest upload first.

    Just after a correction, `waiting` waits up to two seconds for their suggestions to be renewed.
    """
    unsorted = filters.view == WAITING and await_corrections(request.auth) and correction_on_its_way()
    waiting = documents_for(request.auth).filter(needs_rule("record__"), record__isnull=False)
    found = waiting if filters.view == WAITING else visible(request.auth, in_view(filters.view))
    if filters.rule:
        found = found.filter(record__rule=filters.rule)
    if filters.hold:
        hold = holds_for(request.auth).filter(pk=filters.hold).first()
        found = found.filter(under_hold(hold)) if hold else found.none()
    if filters.unit:
        found = found.filter(unit=storable(filters.unit))
    rows = with_custody(found).select_related("record__suggested__edition")
    page = page_of(rows, ["uploaded_at", "pk"], filters)
    items = [shown_record(document, document.held) for document in page["items"]]
    return {**page, "items": [item | {"awaited": item["awaited"] or unsorted} for item in items]}


@router.get("/documents/{id}/retention", response=ANSWERS, auth=Token(EVERYONE))
def get_retention(request: ApiRequest, id: str) -> dict[str, Any]:
    """A document's rule, suggestion, dates and events.

    Just after a correction, this waits up to two seconds for the suggestion to be renewed.
    """
    document = document_for(request.auth, id)
    awaited = not hasattr(document, "record") or await_suggestion(document.record)
    return shown_retention(document, request.auth) | {"awaited": awaited}


@router.post("/documents/{id}/retention", response=ANSWERS)
def confirm_rule(request: ApiRequest, id: str, given: ConfirmationIn) -> dict[str, Any]:
    """Confirm the suggested rule, or give the record another."""
    if (record := getattr(document_for(request.auth, id), "record", None)) is None:
        raise ConflictError("not_read", _("The document has not been read yet."))
    if (rule := Rule.objects.filter(pk=given.rule).first()) is None:
        raise RefusedError("no_rule", _("No rule has that id."))
    seen = Seen(record.pk, given.version, record.suggested_id)
    confirm_records([seen], rule, by=request.auth, reason=given.reason)
    return shown_retention(document_for(request.auth, id), request.auth)


@router.post("/documents/{id}/events", response=ANSWERS)
def add_event(request: ApiRequest, id: str, event: EventIn) -> dict[str, Any]:
    """Record an event that starts a period. Sending it again changes nothing."""
    record_event([document_for(request.auth, id).pk], parse_date(event.date), event.name, by=request.auth)
    return shown_retention(document_for(request.auth, id), request.auth)


@router.post("/retention/events", response={200: RecordedOut, codes_4xx: Error})
@transaction.atomic
def add_events(request: ApiRequest, given: EventsIn) -> dict[str, int]:
    """Record many events: all, or none."""
    recorded = 0
    for number, event in enumerate(given.events, 1):
        try:
            ids = _addressed(event, request.auth)
            recorded += record_event(ids, parse_date(event.date), event.name, by=request.auth)
        except RefusedError as error:
            message = _("Event %(number)d: %(problem)s") % {"number": number, "problem": error.message}
            raise RefusedError(error.code, message) from error
    return {"recorded": recorded}


@router.post("/documents/{id}/dossier", response=ANSWERS)
@transaction.atomic
def join_dossier(request: ApiRequest, id: str, dossier: DossierIn) -> dict[str, Any]:
    """Put one record in a dossier, or take it out.

    A number that fits several dossiers is refused as `ambiguous_dossier`.
    """
    document, issuer = document_for(request.auth, id), issuer_named(dossier.issuer)
    beside = document_for(request.auth, dossier.beside) if dossier.beside else None
    move = partial(set_dossier, document, dossier.number, by=request.auth, issuer=issuer, beside=beside)
    unexplained = not storable(dossier.reason) and custody_of(document).dossier
    if unexplained and effect_of(move, [document.pk], request.auth).shortens:
        raise RefusedError(REASON_NEEDED, _("A record could then be eliminated sooner. Give a reason."))
    move(reason=dossier.reason)
    return shown_retention(document_for(request.auth, id), request.auth)


def shown_record(document: Document, held: bool) -> dict[str, Any]:
    record, custody = getattr(document, "record", None), custody_of(document)
    term, asked = custody.term, getattr(document, "asked", None)  # A list has annotated it.
    return {
        "id": document.pk,
        "file": document.filename,
        "external_id": document.external_id,
        **{name: getattr(record, name, None) for name in ("version", "rule", "suggested", "confidence")},
        "source": getattr(record, "source", None) or None,
        "unfamiliar": record is not None and not record.rule_id and record.is_stranger,
        "awaited": record is None or record.is_awaited,
        **{name: getattr(term, name) for name in ("state", "phase", "next_date")},
        "kept_until": term.ends_on,
        "destination": term.destination or None,
        "awaited_event": term.awaited or None,
        "held": held,
        "dossier": custody.dossier_number or None,
        "in_question": document.questions.filter(declined=False).exists() if asked is None else asked,
    }


def shown_retention(document: Document, viewer: User | None = None) -> dict[str, Any]:
    members = visible(viewer, with_dossiers([document.pk]))
    events = visible(viewer, Event.objects).filter(document__in=members)
    ranked = document.record.evidence.get("alternatives", []) if hasattr(document, "record") else []
    rules = usable_rules().in_bulk([pk for pk, _chance in ranked])
    return {
        "alternatives": [rules[pk] for pk, _chance in ranked if pk in rules],
        **shown_record(document, bool(held_among([document.pk]))),
        "events": list(events.exclude(state=Event.State.WITHDRAWN)),
    }


def _addressed(event: AddressedEventIn, by: User) -> list[uuid.UUID]:
    """The ids of the user's documents that an event names by id, external id or dossier number."""
    keys = {"pk": event.id, "external_id": storable(event.external_id)}
    given: dict[str, object] = {name: value for name, value in keys.items() if value}
    if number := storable(event.dossier):
        given["pk__in"] = visible(by, numbered(number)).values("pk")
    documents = visible(by, Document.with_binned)
    found = documents.filter(**given) if given else documents.none()
    if not (ids := of_one_issuer(found, issuer_named(event.issuer))):
        raise RefusedError("no_document", _("No document has that id, external id or dossier."))
    return ids
