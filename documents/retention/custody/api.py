"""The routes of legal holds."""

import datetime
import uuid
from typing import Any, Self

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx
from pydantic import ConfigDict, model_validator

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from core.errors import RefusedError
from core.models import User
from documents.access import visible
from documents.models import Document
from documents.retention.custody import holds
from documents.retention.custody.describing import Described, described
from documents.retention.custody.models import Hold
from documents.retention.custody.standing import MOST_A_HOLD, stand_for
from documents.search.parameters import Filters, cleaned_filters

MOST_DOCUMENTS = 1000

router = Router(tags=["holds"], auth=Token(ARCHIVISTS))


class CriterionOut(Schema):
    person: str = Field(description="Empty for a search.")
    text: str
    broken: bool = Field(description="It cannot be searched, so nothing can be erased.")


class HoldOut(Schema):
    id: int
    reason: str
    documents: int = Field(description="Placed on or found. Once it is released, their dossiers too.")
    stands_for: list[CriterionOut]
    placed_by: str | None = Field(None, alias="placed_by.username")
    placed_at: datetime.datetime
    released_by: str | None = Field(None, alias="released_by.username")
    released_at: datetime.datetime | None
    release_reason: str = Field(alias="why_released")

    @staticmethod
    def resolve_stands_for(hold: Hold) -> list[Described]:
        return described(hold)


class EffectOut(Schema):
    covered: int = Field(description="Its documents and the other members of their dossiers.")
    freed: int = Field(description="Those of them that are under no other hold.")
    due: int = Field(description="Those freed that are due for elimination at once.")
    resumed: int = Field(description="Those freed whose suspended period runs again.")
    unprotected: int = Field(description="Those freed that have no rule.")
    outdated: int = Field(description="Those freed whose dates are still being computed.")


class HoldFilters(Paging):
    released: bool | None = None


class ReasonIn(Schema):
    reason: str


class SearchIn(Filters):
    model_config = ConfigDict(extra="forbid")  # A mistyped filter must not pass for none.


class DocumentsIn(Schema):
    documents: list[uuid.UUID] = Field([], max_length=MOST_DOCUMENTS)
    people: list[str] = Field(
        [], max_length=MOST_A_HOLD, description="Names, CPFs, CNPJs or e-mail addresses."
    )
    any_order: bool = Field(False, description="Find a name's words apart and in any order.")
    search: SearchIn | None = Field(None, description="The filters of `GET /documents`; `{}` is everything.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.documents or self.people or self.search is not None):
            raise ValueError("Give documents, people or a search.")
        return self


class HoldIn(DocumentsIn, ReasonIn):
    pass


ANSWERS = {200: HoldOut, codes_4xx: Error}


@router.get("/retention/holds", response={200: Page[HoldOut], codes_4xx: Error})
def list_holds(request: ApiRequest, filters: Query[HoldFilters]) -> dict[str, Any]:
    """List legal holds, newest first."""
    rows = holds.counted_holds(request.auth)
    if filters.released is not None:
        rows = rows.filter(released_at__isnull=not filters.released)
    return page_of(rows, ["-pk"], filters)


@router.post("/retention/holds", response={201: HoldOut, codes_4xx: Error})
def place_hold(request: ApiRequest, given: HoldIn) -> Status:
    """Place a legal hold on documents, people or a search.

    Nothing under a hold can be binned, erased or disposed of. People and searches cover later uploads too.
    """
    with transaction.atomic():
        hold = holds.open_hold(given.reason, by=request.auth)
        _add(hold, given, request.auth)
    return Status(201, _find(request, hold.pk))


@router.get("/retention/holds/{id}", response=ANSWERS)
def get_hold(request: ApiRequest, id: int) -> Hold:
    return _find(request, id)


@router.post("/retention/holds/{id}/documents", response=ANSWERS)
def extend_hold(request: ApiRequest, id: int, given: DocumentsIn) -> Hold:
    """Add documents, people or a search to a hold that stands."""
    _add(_find(request, id), given, request.auth)
    return _find(request, id)


@router.get("/retention/holds/{id}/effect", response={200: EffectOut, codes_4xx: Error})
def hold_effect(request: ApiRequest, id: int) -> holds.Effect:
    """Count what releasing the hold would do, and change nothing."""
    return holds.release_effect(get_object_or_404(holds.standing_holds(request.auth), pk=id), request.auth)


@router.post("/retention/holds/{id}/release", response=ANSWERS)
def release_hold(request: ApiRequest, id: int, given: ReasonIn) -> Hold:
    holds.release_hold(_find(request, id), given.reason, by=request.auth)
    return _find(request, id)


@transaction.atomic
def _add(hold: Hold, given: DocumentsIn, by: User) -> None:
    if given.documents:
        holds.extend_hold(hold, _stored(given.documents, by), by=by)
    if given.people or given.search is not None:
        search = None if given.search is None else cleaned_filters(given.search)
        stand_for(hold, people=given.people, any_order=given.any_order, search=search, by=by)


def _find(request: ApiRequest, id: int) -> Hold:
    return get_object_or_404(holds.counted_holds(request.auth), pk=id)


def _stored(ids: list[uuid.UUID], by: User) -> set[uuid.UUID]:
    """Check that each id is one of the user's documents, so that nobody believes a mistyped id is held."""
    found = set(visible(by, Document.with_binned).filter(pk__in=ids).values_list("pk", flat=True))
    if missing := [pk for pk in ids if pk not in found]:
        raise RefusedError("no_document", _("No document has the id %(id)s.") % {"id": missing[0]})
    return found
