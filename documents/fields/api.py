"""The route that teaches a field."""

from typing import Any

from django.utils.translation import gettext as _
from ninja import Field, Router, Schema
from ninja.responses import codes_4xx

from core.access import REVIEWERS
from core.api import ApiRequest, Error, Token
from documents.access import document_for
from documents.api import DocumentOut, shown_document
from documents.fields import teaching

router = Router(tags=["fields"], auth=Token(REVIEWERS), by_alias=True)


class FieldIn(Schema):
    name: str
    type: str = Field(description="text, date, money, number or cpf_cnpj (also called cpf or cnpj).")
    value: str = Field(description="As it is printed in the document.")
    convention: str | None = Field(
        None, description="br (31/12/2025, 1.234,56) or en (12/31/2025, 1,234.56)."
    )


class TaughtOut(DocumentOut):
    convention: str | None = Field(description="How the field's dates or numbers are read.")
    convention_assumed: bool = Field(description="Nothing proved it. Send `convention` to settle it.")
    notice: str


@router.post("/documents/{id}/fields", response={200: TaughtOut, codes_4xx: Error})
def teach_field(request: ApiRequest, id: str, given: FieldIn) -> dict[str, Any]:
    """Teach or correct a field. The other documents of the class get their values in the background."""
    document = document_for(request.auth, id)
    field, learned = teaching.teach_field(
        document,
        given.name,
        given.type,
        given.value,
        by=request.auth,
        convention=given.convention or "",
        unattended=True,
    )
    notices = [] if learned else [_("The value was saved, but no rule could be learned from it.")]
    if field.assumed:
        message = _("Nothing shows how this field is spelled, so “%(convention)s” was assumed.")
        notices.append(message % {"convention": field.convention})
    return {
        **shown_document(document, request.auth),
        "convention": field.convention or None,
        "convention_assumed": field.assumed,
        "notice": " ".join(notices),
    }
