"""The routes of a record's questions and history."""

import datetime
import uuid
from typing import Any, Literal

from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import Page, Paging, page_of
from documents.access import document_for, visible
from documents.retention.models import Rule
from documents.retention.protection.answering import Matter, answer_questions, refuse_answered
from documents.retention.protection.history import as_read_by, changes_of
from documents.retention.protection.models import Act, Cause
from documents.retention.protection.questions import open_questions
from documents.retention.schedule.api import RuleOut

router = Router(tags=["retention"], auth=Token(ARCHIVISTS))


class QuestionOut(Schema):
    id: int
    document_id: uuid.UUID
    cause: Cause
    rule: RuleOut | None = Field(description="What its template gives, or the former rule.")
    asked_at: datetime.datetime


class QuestionFilters(Paging):
    document: uuid.UUID | None = None


class AnswerIn(Schema):
    answer: Literal["keep", "accept"] = Field(description="Keep the protection, or accept the change.")
    reason: str = Field("", description="Needed to accept.")


class ChangeOut(Schema):
    act: Act
    cause: str
    before: str
    after: str
    reason: str
    by: str | None = Field(None, alias="by.username")
    at: datetime.datetime


@router.get("/retention/questions", response={200: Page[QuestionOut], codes_4xx: Error})
def list_questions(request: ApiRequest, filters: Query[QuestionFilters]) -> dict[str, Any]:
    """Changes that may shorten a record's protection and wait for an archivist, oldest first."""
    rows = visible(request.auth, open_questions()).select_related("rule__edition")
    return page_of(rows.filter(document=filters.document) if filters.document else rows, ["pk"], filters)


@router.post("/retention/questions/{id}", response={204: None, codes_4xx: Error})
def answer_question(request: ApiRequest, id: int, given: AnswerIn) -> Status:
    """Keep the protection, or accept the change. 409 if the question has been answered or replaced."""
    asked = visible(request.auth, open_questions()).filter(pk=id)
    question = asked.first() or refuse_answered()
    matter = Matter(
        Cause(question.cause), Rule.objects.filter(records=question.document_id).first(), question.rule
    )
    answer_questions(matter, asked, accept=given.answer == "accept", reason=given.reason, by=request.auth)
    return Status(204, None)


@router.get("/documents/{id}/retention/history", response={200: Page[ChangeOut], codes_4xx: Error})
def list_changes(request: ApiRequest, id: str, paging: Query[Paging]) -> dict[str, Any]:
    """Every change to the record's protection, newest first."""
    page = page_of(changes_of(document_for(request.auth, id), request.auth), ["-pk"], paging)
    return {**page, "items": as_read_by(request.auth, page["items"])}
