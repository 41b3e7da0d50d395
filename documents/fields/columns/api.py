"""The route that lists saved views."""

from typing import Any

from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import EVERYONE
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from documents.fields.columns.addresses import essentials
from documents.fields.columns.counts import counted
from documents.fields.columns.models import views_for

router = Router(tags=["views"], auth=Token(EVERYONE))


class ViewOut(Schema):
    id: int = Field(description="Give it as `view` to `GET /documents`.")
    name: str
    shared: bool
    parameters: dict[str, list[str]] = Field(
        description="Its filters, columns and order, as the list page has them."
    )
    count: int | None = Field(
        description="Of the documents that you may see, up to 1,001. Null if it has `lost` any."
    )
    lost: list[str] = Field(description="Why it cannot be used until someone mends it.")


@router.get("/views", response={200: Page[ViewOut], codes_4xx: Error})
def list_views(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Your saved views, and those shared with you."""
    page = page_of(views_for(request.auth), ["pk"], paging)
    items = [
        {
            "id": view.pk,
            "name": view.title,
            "shared": view.shared,
            "parameters": dict(essentials(asked.query).lists()),
            "count": None if total is None else total.number,
            "lost": [fault.message for fault in asked.faults.values()],
        }
        for view, asked, total in counted(page["items"], request.auth)
    ]
    return {**page, "items": items}
