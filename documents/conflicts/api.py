"""The routes of conflicts between a correction and an example."""

import datetime
from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import REVIEWERS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from core.models import User
from documents.conflicts.settling import settle_conflict, undo_settlement
from documents.disputes.describing import describe_conflict, visible_conflicts
from documents.disputes.models import Conflict
from documents.disputes.standing import conflicts_of, open_conflicts
from documents.models import Decision, Document

router = Router(tags=["conflicts"], auth=Token(REVIEWERS), by_alias=True)


class SideOut(Schema):
    id: UUID
    file: str
    path: str = Field(alias="class", description="The template that it had in the conflict.")
    class_id: int


class ConflictOut(Schema):
    id: int
    state: Literal["open", "moved", "kept", "lapsed"]
    corrected: SideOut | None = Field(description="Null once that document is in the bin or erased.")
    examples: list[SideOut]
    filed: int = Field(description="How many documents the examples had accepted.")
    waiting: int = Field(description="How many documents wait for the answer, those filed included.")
    created_at: datetime.datetime
    settled_at: datetime.datetime | None


class ConflictFilters(Paging):
    settled: bool = Field(False, description="List the settled conflicts in place of the open ones.")


class AnswerIn(Schema):
    answer: Conflict.Answer


@router.get("/conflicts", response={200: Page[ConflictOut], codes_4xx: Error})
def list_conflicts(request: ApiRequest, filters: Query[ConflictFilters]) -> dict[str, Any]:
    """List conflicts, oldest first."""
    found = visible_conflicts(
        request.auth, Conflict.objects.exclude(answer="") if filters.settled else open_conflicts()
    )
    page = page_of(found, ["id"], filters)
    return {**page, "items": [_shown(conflict, request.auth) for conflict in page["items"]]}


@router.get("/conflicts/{int:id}", response={200: ConflictOut, codes_4xx: Error})
def get_conflict(request: ApiRequest, id: int) -> dict[str, Any]:
    return _shown(get_object_or_404(visible_conflicts(request.auth), pk=id), request.auth)


@router.post("/conflicts/{int:id}/settle", response={200: ConflictOut, codes_4xx: Error})
def answer_conflict(request: ApiRequest, id: int, given: AnswerIn) -> dict[str, Any]:
    """Move the examples to the corrected template, with all that they filed, or keep them where they are."""
    conflict = get_object_or_404(visible_conflicts(request.auth), pk=id)
    settle_conflict(conflict, given.answer, by=request.auth)
    return _shown(conflict, request.auth)


@router.post("/conflicts/{int:id}/undo", response={200: ConflictOut, codes_4xx: Error})
def reopen_conflict(request: ApiRequest, id: int) -> dict[str, Any]:
    """Undo the answer, and open the conflict again."""
    conflict = get_object_or_404(visible_conflicts(request.auth), pk=id)
    undo_settlement(conflict, by=request.auth)
    return _shown(conflict, request.auth)


def shown_conflicts(documents: Sequence[Document], viewer: User | None) -> dict[UUID, dict[str, Any]]:
    """The open conflict of each document that has one."""
    ids = conflicts_of(documents)
    shown = {
        conflict.pk: _shown(conflict, viewer)
        for conflict in visible_conflicts(viewer).filter(pk__in=ids.values())
    }
    return {document: shown[conflict] for document, conflict in ids.items() if conflict in shown}


def _shown(conflict: Conflict, viewer: User | None) -> dict[str, Any]:
    case = describe_conflict(conflict, viewer)
    return {
        **{name: getattr(conflict, name) for name in ("id", "created_at", "settled_at")},
        **{name: getattr(case, name) for name in ("state", "filed", "waiting")},
        "corrected": case.correction and _side(case.correction),
        "examples": [_side(party.decision) for party in case.examples],
    }


def _side(decision: Decision) -> dict[str, Any]:
    document, node = decision.document, decision.template_class
    return {"id": document.pk, "file": document.filename, "class": node.path, "class_id": node.pk}
