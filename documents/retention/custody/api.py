"""The routes of legal holds."""

import datetime
import uuid
from typing import Any

from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from core.errors import RefusedError
from documents.models import Document
from documents.retention.custody import holds
from documents.retention.custody.models import Hold

MOST_DOCUMENTS = 1000

router = Router(tags=["holds"], auth=Token(ARCHIVISTS))


class HoldOut(Schema):
    id: int
    reason: str
    documents: int = Field(description="Those that it was placed on. It also covers their dossiers.")
    placed_by: str | None = Field(None, alias="placed_by.username")
    placed_at: datetime.datetime
    released_by: str | None = Field(None, alias="released_by.username")
    released_at: datetime.datetime | None
    release_reason: str


class HoldFilters(Paging):
    released: bool | None = None


class ReasonIn(Schema):
    reason: str


class DocumentsIn(Schema):
    documents: list[uuid.UUID] = Field(min_length=1, max_length=MOST_DOCUMENTS)


class HoldIn(DocumentsIn, ReasonIn):
    pass


ANSWERS = {200: HoldOut, codes_4xx: Error}


@router.get("/retention/holds", response={200: Page[HoldOut], codes_4xx: Error})
def list_holds(request: ApiRequest, filters: Query[HoldFilters]) -> dict[str, Any]:
    """Newest first."""
    rows = _holds() if filters.released is None else _holds().filter(released_at__isnull=not filters.released)
    return page_of(rows, ["-pk"], filters)


@router.post("/retention/holds", response={201: HoldOut, codes_4xx: Error})
def place_hold(request: ApiRequest, given: HoldIn) -> Status:
    """Nothing under a hold can be binned, erased or disposed of."""
    hold = holds.place_hold(_stored(given.documents), given.reason, by=request.auth)
    return Status(201, _find(hold.pk))


@router.get("/retention/holds/{id}", response=ANSWERS)
def get_hold(request: ApiRequest, id: int) -> Hold:
    return _find(id)


@router.post("/retention/holds/{id}/documents", response=ANSWERS)
def extend_hold(request: ApiRequest, id: int, given: DocumentsIn) -> Hold:
    """Put more documents under a hold that stands."""
    holds.extend_hold(_find(id), _stored(given.documents), by=request.auth)
    return _find(id)


@router.post("/retention/holds/{id}/release", response=ANSWERS)
def release_hold(request: ApiRequest, id: int, given: ReasonIn) -> Hold:
    holds.release_hold(_find(id), given.reason, by=request.auth)
    return _find(id)


def _holds() -> QuerySet[Hold]:
    return Hold.objects.select_related("placed_by", "released_by").annotate(documents=Count("held"))


def _find(id: int) -> Hold:
    return get_object_or_404(_holds(), pk=id)


def _stored(ids: list[uuid.UUID]) -> set[uuid.UUID]:
    """A caller must not believe that a mistyped id is protected."""
    found = set(Document.with_binned.filter(pk__in=ids).values_list("pk", flat=True))
    if missing := [pk for pk in ids if pk not in found]:
        raise RefusedError("no_document", _("No document has the id %(id)s.") % {"id": missing[0]})
    return found
