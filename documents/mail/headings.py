"""The sender, subject and date that an attachment keeps of its messages."""

import datetime
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import F, Q, Window
from django.db.models.functions import RowNumber

from core.models import User
from documents.access import may_see, seen_by
from documents.fulltext.index import ORIGIN_PAGE, set_extra_text
from documents.mail.models import Attachment
from documents.models import Document

MOST_ORIGINS = 20
"""Of one document. An insurer's general conditions come with every policy."""


class Forwarded(NamedTuple):
    sender: str
    subject: str
    date: datetime.datetime | None


class Origin(NamedTuple):
    id: uuid.UUID | None  # None for a message in the bin, or outside the viewer's units.
    sender: str
    subject: str
    date: datetime.datetime | None
    forwarded: Forwarded | None


def origins(documents: Sequence[Document], viewer: User | None) -> dict[uuid.UUID, list[Origin]]:
    """The first messages that each of the viewer's documents came in, oldest first, in two queries."""
    rows = Attachment.objects.filter(document__in=[document.pk for document in documents])
    if not rows.exists():  # Most came in none, and the full query takes long to build.
        return {}
    if confined := seen_by(viewer, "message__document"):
        rows = rows.filter(confined | Q(keeps_heading=True))
    rows = rows.annotate(rank=Window(RowNumber(), partition_by=F("document"), order_by="pk"))
    found: dict[uuid.UUID, dict[uuid.UUID, Origin]] = defaultdict(dict)
    for row in rows.filter(rank__lte=MOST_ORIGINS).select_related("message__document").order_by("pk"):
        message = row.message
        linked = not message.document.binned_at and may_see(viewer, message.document)
        origin = Origin(
            message.pk if linked else None,
            message.sender,
            message.subject,
            message.sent_at,
            forwarded_in(row),
        )
        found[row.document_id].setdefault(message.pk, origin)  # type: ignore[index]
    return {pk: list(messages.values()) for pk, messages in found.items()}


def forwarded_in(row: Attachment) -> Forwarded | None:
    forwarded = Forwarded(row.forwarded_sender, row.forwarded_subject, row.forwarded_at)
    return forwarded if any(forwarded) else None


def index_headings(documents: Iterable[Document]) -> None:
    """Make each document findable by the senders and subjects of its latest messages, and of no others."""
    for document in documents:
        rows = Attachment.objects.filter(document=document, keeps_heading=True).order_by("-pk")
        headings = rows.values_list(
            "message__sender", "message__subject", "forwarded_sender", "forwarded_subject"
        )
        lines = dict.fromkeys(text for heading in headings[:MOST_ORIGINS] for text in heading if text)
        set_extra_text(document, "\n".join(lines), ORIGIN_PAGE)
