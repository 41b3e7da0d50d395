"""A message's attachments and an attachment's messages, as pages and the API show them."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from ninja import Field, Schema

from core.models import User
from documents.access import may_see
from documents.mail.headings import Forwarded, Origin, forwarded_in, origins
from documents.mail.models import Attachment, Message
from documents.mail.reasons import can_be_taken, is_refusal, words_for
from documents.models import Document
from documents.reading import MESSAGES


class HeadingOut(Schema):
    sender: str
    subject: str
    date: datetime.datetime | None = Field(description="When it was sent. Null if missing or impossible.")


class MessageOut(HeadingOut):
    id: uuid.UUID | None = Field(description="Null for a message in the bin, or outside your units.")
    forwarded: HeadingOut | None = Field(description="The forwarded message inside it that held the file.")


class AttachmentOut(Schema):
    id: uuid.UUID | None = Field(description="Its document. Null if `reason` says why there is none.")
    file: str
    size: int
    reason: str | None = Field(description="A stable code; `message` is its translated text.")
    message: str | None
    refused: bool = Field(description="It may be a document, and was not taken.")


class Listed(NamedTuple):
    place: int
    name: str
    size: int
    document: Document | None
    reason: str
    why: str
    forwarded: Forwarded | None = None
    refused: bool = False
    can_be_taken: bool = False


def attachments_of(ids: Sequence[uuid.UUID], viewer: User | None) -> dict[uuid.UUID, list[Listed]]:
    found = defaultdict(list)
    rows = Attachment.objects.filter(message__in=ids).select_related("document__template_class")
    for row in rows.order_by("message", "place"):
        found[row.message_id].append(_listed(row, viewer))
    return found


def _listed(row: Attachment, viewer: User | None) -> Listed:
    name = f"{row.place + 1}{row.name}" if row.name.startswith(".") else row.name
    listed = Listed(row.place, name, row.size, None, row.reason, "", forwarded_in(row))
    if row.document is None:
        takeable = can_be_taken(row.reason, row.name) and not row.wanted
        return listed._replace(
            why=words_for(row.reason), refused=is_refusal(row.reason), can_be_taken=takeable
        )
    if not may_see(viewer, row.document):
        return listed._replace(name="", reason="other_unit", why=_("It is outside your units."))
    if row.document.binned_at:
        return listed._replace(reason="binned", why=_("It is in the bin."))
    return listed._replace(document=row.document)


def shown_mail(documents: Sequence[Document], viewer: User | None) -> dict[uuid.UUID, dict[str, Any]]:
    """The keys `email`, `emails` and `attachments` of each document in the API."""
    came_in = {} if all(one.just_stored for one in documents) else origins(documents, viewer)
    shown: dict[uuid.UUID, dict[str, Any]] = {}
    for document in documents:
        messages = [_origin_out(origin) for origin in came_in.get(document.pk, ())]
        shown[document.pk] = {"email": next(iter(messages), None), "emails": messages, "attachments": []}
    if ids := [document.pk for document in documents if document.kind in MESSAGES]:
        listed = attachments_of(ids, viewer)
        for one in Message.objects.filter(pk__in=ids):
            own = Origin(one.pk, one.sender, one.subject, one.sent_at, None)
            shown[one.pk] |= {
                "email": _origin_out(own),
                "attachments": list(map(_listed_out, listed[one.pk])),
            }
    return shown


def _origin_out(origin: Origin) -> dict[str, Any]:
    return origin._asdict() | {"forwarded": origin.forwarded and origin.forwarded._asdict()}


def _listed_out(listed: Listed) -> dict[str, Any]:
    return {
        "id": listed.document and listed.document.pk,
        "file": listed.name,
        "size": listed.size,
        "reason": listed.reason or None,
        "message": listed.why or None,
        "refused": listed.refused,
    }
