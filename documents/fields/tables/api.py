"""The route that teaches a table."""

from typing import Any

from django.utils.translation import gettext as _
from ninja import Field, Router, Schema
from ninja.responses import codes_4xx

from core.access import REVIEWERS
from core.api import ApiRequest, Error, Token
from documents.access import document_for
from documents.api import DocumentOut, shown_document
from documents.fields.tables import teaching

router = Router(tags=["fields"], auth=Token(REVIEWERS), by_alias=True)


class ColumnIn(Schema):
    name: str
    type: str = Field(description="Any type of field.")


class TableIn(Schema):
    name: str
    columns: list[ColumnIn] = Field(
        description="They need not be in the page's order, or be all of its columns."
    )
    rows: list[list[str | None]] = Field(
        description="The first one or two rows, each cell as printed, in the order of `columns`."
    )
    convention: str | None = Field(
        None, description="br (31/12/2025, 1.234,56) or en (12/31/2025, 1,234.56)."
    )


class TableTaughtOut(DocumentOut):
    convention: str | None = Field(description="How the table's dates and numbers are read.")
    convention_assumed: bool = Field(description="Nothing proved it. Send `convention` to settle it.")
    notice: str


@router.post("/documents/{id}/tables", response={200: TableTaughtOut, codes_4xx: Error})
def teach_table(request: ApiRequest, id: str, given: TableIn) -> dict[str, Any]:
    """Teach a table. Other documents, and this one if it has over 20 pages, get their rows shortly."""
    document = document_for(request.auth, id)
    table, kept = teaching.teach_table(
        document,
        given.name,
        [column.model_dump() for column in given.columns],
        [[cell or "" for cell in row] for row in given.rows],
        by=request.auth,
        convention=given.convention or "",
        unattended=True,
    )
    notices = [_("The rows that a person edited in this document were kept.")] if kept else []
    if table.assumed:
        message = _("Nothing shows how this table is spelled, so “%(convention)s” was assumed.")
        notices.append(message % {"convention": table.convention})
    return {
        **shown_document(document, request.auth),
        "convention": table.convention or None,
        "convention_assumed": table.assumed,
        "notice": " ".join(notices),
    }
