"""The route that lists records, and a record's form in the API."""

import datetime
import uuid
from typing import Any, Literal

from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import LARGEST_ID, Page, Paging, page_of
from core.text import storable
from documents.access import documents_for, visible
from documents.models import Document
from documents.retention.custody.holds import holds_for, under_hold
from documents.retention.custody.listing import VIEWS, custody_of, in_view, with_custody
from documents.retention.schedule.api import RuleOut
from documents.retention.suggestions.awaiting import await_corrections
from documents.retention.suggestions.state import correction_on_its_way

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


@router.get("/retention/records", response={200: Page[RecordOut], codes_4xx: Error})
def list_records(request: ApiRequest, filters: Query[RecordFilters]) -> dict[str, Any]:
    """List records, oldest upload first.

    Just after a correction, `waiting` waits up to two seconds for their suggestions to be renewed.
    """
    unsorted = filters.view == WAITING and await_corrections(request.auth) and correction_on_its_way()
    waiting = (
        documents_for(request.auth)
        .filter(record__isnull=False, record__rule=None)
        .exclude(mail__is_cover=True)
    )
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
