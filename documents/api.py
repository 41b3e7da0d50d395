"""The document and review routes."""

import datetime
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Literal
from uuid import UUID

from django.db.models import Sum, prefetch_related_objects
from django.http import FileResponse
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from ninja.responses import codes_4xx

from core.access import EVERYONE, REVIEWERS
from core.api import ApiRequest, Error, Token
from core.cursors import Page
from core.dates import parse_date
from core.models import User
from core.threads import wait_for
from documents.access import document_for, documents_for
from documents.conflicts import api as conflicts
from documents.hooks import LISTED_PARTS, RESULT_PARTS
from documents.intake import Details, receive_document
from documents.mail.showing import AttachmentOut, MessageOut, shown_mail
from documents.models import Document
from documents.readers.models import Act
from documents.readers.recording import record_read
from documents.reading import MESSAGES, Kind
from documents.results import document_result
from documents.review import correct_class
from documents.search.parameters import DocumentFilters, asked_list
from documents.storage.downloads import original_response

LONGEST_WAIT = 120
MOST_LISTED_ROWS = 20_000

router = Router(tags=["documents"], auth=Token(EVERYONE), by_alias=True)
router.add_router("", conflicts.router)


class ValueOut(Schema):
    value: str | None = Field(
        description="Dates are ISO, and numbers have a decimal point. Null if there is none."
    )
    confidence: float
    page: int | None
    box: list[float] | None = Field(description="Left, top, right and bottom, in points from the top left.")
    flag: str | None = Field(description="Why the value waits for a person.")


class TableOut(Schema):
    rows: list[dict[str, str | None]] = Field(
        description="In reading order, with values as fields have them. An empty or doubtful cell is null."
    )
    flag: str | None = Field(description="Why the table waits for a person.")


class CheckOut(Schema):
    id: int
    sum: str = Field(description="Such as `premio_liquido + iof = premio_total`.")
    status: Literal["passed", "failed", "accepted", "unknown"]
    difference: str | None = Field(description="What the parts give, less the total.")


class ReasonOut(Schema):
    reason: str
    message: str
    names: list[str] = Field(description="The fields or tables concerned.")


class ReadinessOut(Schema):
    state: Literal["ready", "reading", "waiting", "duplicate", "copy", "aside"]
    reasons: list[ReasonOut] = Field(description="Why it is not ready.")
    duplicate_of: UUID | None
    exported_at: datetime.datetime | None = Field(description="The last time, by any profile.")


class DocumentOut(Schema):
    id: UUID
    version: int
    file: str
    status: Literal["queued", "accepted", "review", "unknown", "unreadable", "confirmed", "retention_only"]
    path: str | None = Field(alias="class", description="The confirmed template, or else the best candidate.")
    class_id: int | None
    class_name: str | None
    confidence: float
    reason: str = Field(description="A stable code; `message` is its translated text.")
    message: str
    kind: Kind
    sha256: str
    size: int
    page_count: int
    source_path: str
    external_id: str
    unit: str
    date: datetime.date | None
    uploaded_at: datetime.datetime
    fields: dict[str, ValueOut]
    tables: dict[str, TableOut] = Field(description="A table is left out until it has been extracted.")
    checks: list[CheckOut] = Field(description="Its document type's sums. A failed one waits for a person.")
    conflict: conflicts.ConflictOut | None = Field(description="The open one that it is in, or waits for.")
    ready: bool = Field(description="Its template is settled, and its values are complete and up to date.")
    readiness: ReadinessOut
    email: MessageOut | None = Field(
        description="The first message that it came in, or a message's own heading."
    )
    emails: list[MessageOut] = Field(description="The first 20 messages that it came in.")
    attachments: list[AttachmentOut] = Field(description="A message's files, taken or not.")


class ListedOut(DocumentOut):
    columns: dict[str, ValueOut | None] = Field({}, description="Only with `column`: the value of each.")


# Clients that were generated from the OpenAPI description know it by this name.
class Page_DocumentOut_(Page[DocumentOut]):
    items: list[ListedOut]  # type: ignore[assignment]
    in_doubt: int = Field(
        0, description="Only with a filter by value: how many a flagged value keeps out, up to 1,001."
    )


class UploadOut(DocumentOut):
    duplicate: bool
    restored: bool = Field(description="The same bytes were in the bin, and have been restored.")
    process: str | None = Field(description="The process that it was sent in, as it was understood.")


class UploadIn(Schema):
    external_id: str = ""
    unit: str = Field("", description="A user with one unit uploads into it by default.")
    date: str = Field("", description="The document's own date: 2025-12-31 or 31/12/2025.")
    source_path: str = ""
    process: str = Field("", description="Its process number. By default, that of a folder in `source_path`.")
    retention_only: bool = Field(False, description="Skip template matching and review.")


class ReviewIn(Schema):
    path: str = Field(alias="class", description="A template's path. A new one creates the template.")
    redact: list[str] | None = Field(None, description="Further terms to keep out of the example.")
    version: int | None = Field(None, description="The version that you saw; 409 if it is stale.")


@router.post("/documents", response={200: UploadOut, 202: UploadOut, codes_4xx: Error})
def upload_document(
    request: ApiRequest,
    file: File[UploadedFile],
    form: Form[UploadIn],
    wait: float = Query(0, ge=0, description=f"Seconds to wait for the result, up to {LONGEST_WAIT}."),
) -> Status:
    """Store a file. The answer is 202 while it is queued and 200 once it has a result.

    A message is queued until its attachments are documents. While many other uploads wait, `wait` is ignored.
    """
    details = Details(form.source_path, form.external_id, form.unit, parse_date(form.date), form.process)
    details = details.with_process()
    document, duplicate = receive_document(file, details, by=request.auth, retention_only=form.retention_only)
    restored = document.restored
    again = partial(document_for, request.auth, document.pk)
    document = wait_for(document, again, lambda one: one.status != "queued", min(wait, LONGEST_WAIT))
    document.just_stored = not (duplicate or wait or document.kind in MESSAGES)
    shown = {**shown_document(document, request.auth), "duplicate": duplicate, "restored": restored}
    shown["process"] = details.process or None
    return Status(202 if document.status == "queued" else 200, shown)


@router.get("/documents", response={200: Page_DocumentOut_, codes_4xx: Error}, exclude_unset=True)
def list_documents(request: ApiRequest, filters: Query[DocumentFilters]) -> dict[str, Any]:
    """List documents, newest first: by upload, or by their own dates when those are filtered.

    `from.FIELD`, `to.FIELD` and `is.FIELD` filter by a value, as in `to.fim_vigencia=today+30` or
    `from.@total=1.234,56`. Both ends count, and a flagged value fits no such filter.

    A page has fewer documents than `limit` where their tables hold over 20,000 rows.
    """
    listing = asked_list(filters, request.auth, request.GET)
    page = listing.api_page(filters)
    if (fitting := _fitting(page["items"], request.auth)) < len(page["items"]):
        page = listing.api_page(filters.model_copy(update={"limit": fitting}))
    prefetch_related_objects(page["items"], "field_values", "grids", "check_results__formula")
    items = shown_documents(page["items"], request.auth)
    record_read(request, [item["id"] for item in items if item["fields"] or item["tables"]], Act.FETCHED)
    if columns := listing.api_columns(page["items"]):
        items = [item | {"columns": columns[one.pk]} for item, one in zip(items, page["items"], strict=True)]
    if (in_doubt := listing.in_doubt()) is not None:
        page["in_doubt"] = in_doubt.number
    return {**page, "items": items}


def _fitting(documents: Sequence[Document], viewer: User) -> int:
    """Count the documents that fit in one answer, given their tables' rows. The first always fits."""
    listed = documents_for(viewer).filter(pk__in=[document.pk for document in documents])
    sizes = dict(listed.order_by().values_list("pk").annotate(size=Sum("grids__row_count")))
    totals = accumulate(sizes.get(document.pk) or 0 for document in documents)
    return max(1, sum(total <= MOST_LISTED_ROWS for total in totals))


@router.get("/documents/{id}", response={200: DocumentOut, codes_4xx: Error})
def get_document(request: ApiRequest, id: str) -> dict[str, Any]:
    if (document := document_for(request.auth, id)).status != "queued":  # Polling is no read.
        record_read(request, [document.pk], Act.FETCHED)
    return shown_document(document, request.auth)


@router.get("/documents/{id}/file")
def get_file(request: ApiRequest, id: str) -> FileResponse:
    """Download the original file."""
    return original_response(document_for(request.auth, id))


@router.post("/documents/{id}/review", response={200: DocumentOut, codes_4xx: Error}, auth=Token(REVIEWERS))
def review_document(request: ApiRequest, id: str, review: ReviewIn) -> dict[str, Any]:
    """Confirm or correct the template. The next classification, in any process, uses the correction."""
    document = document_for(request.auth, id)
    correct_class(document, review.path, by=request.auth, version=review.version, redact=review.redact or ())
    return shown_document(document, request.auth)


def shown_document(document: Document, viewer: User | None = None) -> dict[str, Any]:
    return shown_documents([document], viewer)[0]


def shown_documents(documents: Sequence[Document], viewer: User | None = None) -> list[dict[str, Any]]:
    disputed = conflicts.shown_conflicts(documents, viewer)
    mail = shown_mail(documents, viewer)
    listed = [part(documents) for part in LISTED_PARTS]
    return [
        document_result(document)
        | mail[document.pk]
        | {"kind": document.kind, "conflict": disputed.get(document.pk)}
        | {key: part(document) for key, part in RESULT_PARTS.items()}
        | {key: value for part in listed for key, value in part[document.pk].items()}
        for document in documents
    ]


def find_document(id: str, viewer: User | None = None) -> Document:
    return document_for(viewer, id)
