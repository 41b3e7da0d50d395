"""The routes that split a PDF and undo that."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.responses import codes_4xx

from core.access import EVERYONE, REVIEWERS
from core.api import ApiRequest, Error, Token
from documents.access import document_for, visible
from documents.api import DocumentOut, shown_document
from documents.bundles.models import Split
from documents.bundles.splitting import MOST_PARTS, split_bundle
from documents.bundles.undoing import undo_split

router = Router(tags=["bundles"], auth=Token(REVIEWERS), by_alias=True)


class SplitIn(Schema):
    starts: list[int] = Field(max_length=MOST_PARTS, description="The first page of each document, from 1.")


class SplitOut(Schema):
    starts: list[int]
    parts: list[UUID] = Field(description="In the order of their pages, less those binned or erased.")


@router.get("/documents/{id}/split", response={200: SplitOut, codes_4xx: Error}, auth=Token(EVERYONE))
def get_split(request: ApiRequest, id: str) -> dict[str, Any]:
    """Give a split PDF's parts. The answer is 404 for one that is not split."""
    split = get_object_or_404(
        visible(request.auth, Split.objects, "original"), original=document_for(request.auth, id)
    )
    parts = [
        row.document.pk
        for row in visible(request.auth, split.parts)
        if row.document and not row.document.binned_at
    ]
    return {"starts": split.original.bundle_starts, "parts": parts}


@router.post("/documents/{id}/split", response={200: SplitOut, codes_4xx: Error})
def split_document(request: ApiRequest, id: str, given: SplitIn) -> dict[str, Any]:
    """Make a document of each range of pages. Each inherits the PDF's details and protection."""
    split_bundle(document_for(request.auth, id), given.starts, by=request.auth)
    return get_split(request, id)


@router.delete("/documents/{id}/split", response={200: DocumentOut, codes_4xx: Error})
def rejoin_document(request: ApiRequest, id: str, version: int | None = None) -> dict[str, Any]:
    """Undo the split. The parts go to the bin, and the PDF takes on any protection that they gained."""
    document = document_for(request.auth, id)
    undo_split(document, by=request.auth, version=version)
    return shown_document(document, request.auth)
