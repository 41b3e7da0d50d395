"""A customer's documents in the API. It is a POST, so that no address or log holds a CPF."""

import datetime
import uuid
from typing import Any

from ninja import Field, Router, Schema
from ninja.responses import codes_4xx

from core.access import EVERYONE
from core.api import ApiRequest, Error, Token
from documents.fields.customers.gathering import Entry, gather
from documents.fields.customers.numbers import read_number
from documents.fields.doctypes.models import Role
from documents.readers.models import Act
from documents.readers.recording import record_read

router = Router(tags=["customers"], auth=Token(EVERYONE))


class LookupIn(Schema):
    number: str = Field(description="A CPF or a CNPJ, with or without its punctuation.")
    cursor: uuid.UUID | None = Field(None, description="The `next` of the page before.")
    mentions_cursor: uuid.UUID | None = Field(None, description="The `next_mentions` of the page before.")


class CustomerDocumentOut(Schema):
    id: uuid.UUID
    filename: str
    insurer: str | None
    type: str | None
    date: datetime.date
    date_is: str = Field(description="date (the document's own), start (of its cover) or upload.")
    field: str | None = Field(
        description="Where the CPF or CNPJ is. Null if only its policy's number is there."
    )
    values: dict[str, str | None] = Field(
        description="customer, taxpayer, number, start, end and total. Null if missing or in doubt."
    )


class PolicyOut(Schema):
    insurer: str
    number: str
    end: datetime.date | None
    documents: list[CustomerDocumentOut] = Field(description="Oldest first.")


class MentionOut(Schema):
    id: uuid.UUID
    filename: str
    page: int | None


class CustomerOut(Schema):
    number: str
    names: list[str] = Field(description="As the documents write it, the latest first.")
    policies: list[PolicyOut]
    without_policy: list[CustomerDocumentOut]
    mentions: list[MentionOut] = Field(description="Documents that only have the number in their text.")
    next: uuid.UUID | None
    next_mentions: uuid.UUID | None
    cut: bool = Field(description="Some documents that bear only a policy's number may be missing.")


@router.post("/customers/lookup", response={200: CustomerOut, codes_4xx: Error})
def look_up_customer(request: ApiRequest, given: LookupIn) -> dict[str, Any]:
    """Everything with one CPF or CNPJ, by policy and date. A policy may go on in the next page."""
    found = gather(request.auth, read_number(given.number), given.cursor, given.mentions_cursor)
    record_read(request, found.shown, Act.FETCHED)
    return {
        "number": found.number,
        "names": found.names,
        "policies": [
            {
                "insurer": policy.insurer,
                "number": policy.number and policy.number.value,
                "end": policy.end and policy.end.value,
                "documents": list(map(_shown, policy.entries)),
            }
            for policy in found.policies
        ],
        "without_policy": list(map(_shown, found.loose)),
        "mentions": [
            {"id": document.pk, "filename": document.filename, "page": (snippet and snippet.page) or None}
            for document, snippet in found.mentions
        ],
        "next": found.next,
        "next_mentions": found.next_mentions,
        "cut": found.cut,
    }


def _shown(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.document.pk,
        "filename": entry.document.filename,
        "insurer": entry.insurer or None,
        "type": entry.type or None,
        "date": entry.dated[0],
        "date_is": entry.dated[1],
        "field": entry.field or None,
        "values": {role: (value := entry.business.sure(role)) and value.value for role in Role.values},
    }
