"""The routes that teach a field and take a lesson back."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema
from ninja.responses import codes_4xx

from core.access import REVIEWERS
from core.api import ApiRequest, Error, Token
from documents.access import document_for
from documents.api import DocumentOut, shown_document
from documents.fields import teaching, undoing
from documents.fields.answers import typed_answer

router = Router(tags=["fields"], auth=Token(REVIEWERS), by_alias=True)


class FieldIn(Schema):
    name: str
    type: str = Field(
        description="text, date, money, number, cpf_cnpj (or cpf, or cnpj), boleto, nfe_key, plate or cep."
    )
    value: str = Field(description="As it is printed in the document.")
    convention: str | None = Field(
        None, description="br (31/12/2025, 1.234,56) or en (12/31/2025, 1,234.56)."
    )
    this_document_only: bool = Field(
        False, description="Teach no rule. The value of a known field then need not be on the page."
    )


class TaughtOut(DocumentOut):
    lesson: int = Field(description="The id by which this answer is undone.")
    convention: str | None = Field(description="How the field's dates or numbers are read.")
    convention_assumed: bool = Field(description="Nothing proved it. Send `convention` to settle it.")
    notice: str


@router.post("/documents/{id}/fields", response={200: TaughtOut, codes_4xx: Error})
def teach_field(request: ApiRequest, id: str, given: FieldIn) -> dict[str, Any]:
    """Teach or correct a field. The other documents of the template get their values in the background."""
    document = document_for(request.auth, id)
    answer = typed_answer(
        document,
        given.name,
        given.type,
        given.value,
        convention=given.convention or "",
        alone=given.this_document_only,
        unattended=True,
    )
    lesson = teaching.store_answer(answer, by=request.auth)
    field, notices = lesson.field, []
    if not lesson.learned and not given.this_document_only:
        notices.append(_("The value was saved, but no rule could be learned from it."))
    if field.assumed:
        message = _("Nothing shows how this field is spelled, so “%(convention)s” was assumed.")
        notices.append(message % {"convention": field.convention})
    return {
        **shown_document(document, request.auth),
        "lesson": lesson.pk,
        "convention": field.convention or None,
        "convention_assumed": field.assumed,
        "notice": " ".join(notices),
    }


@router.post("/documents/{id}/lessons/{int:lesson}/undo", response={200: DocumentOut, codes_4xx: Error})
def undo_lesson(request: ApiRequest, id: str, lesson: int) -> dict[str, Any]:
    """Put back the value and the rules from before a lesson. 409 if a newer decision stands in the way."""
    document = document_for(request.auth, id)
    undoing.undo_lesson(get_object_or_404(document.field_lessons, pk=lesson), by=request.auth)
    return shown_document(document, request.auth)
