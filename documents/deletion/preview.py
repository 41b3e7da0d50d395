"""What erasing some documents would do."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from documents.hooks import Way, obstacles
from documents.mail.standing import messages_holding, spent_covers
from documents.models import Document
from documents.reading import MESSAGES

MOST_MESSAGES = 100


@dataclass(frozen=True)
class Prospect:
    """A document chosen for erasure, with the reason why it must stay, if there is one."""

    document: Document
    obstacle: str
    lives_on_in: list[Document]
    """Its bundle or its parts, where they would stay."""

    @property
    def is_message(self) -> bool:
        return self.document.kind in MESSAGES


@dataclass(frozen=True)
class Holder:
    """A message whose original holds a document that is about to be erased."""

    document: Document
    obstacle: str
    spent: bool  # None of its attachments would be left.


@transaction.atomic
def erasure_obstacles(documents: Sequence[Document]) -> list[tuple[Document, str]]:
    found = obstacles(documents, Way.ERASURE) if documents else {}
    return [(document, found.get(document.pk, "")) for document in documents]


def prospects(documents: Sequence[Document]) -> list[Prospect]:
    judged = erasure_obstacles(documents)
    going = [document.pk for document, obstacle in judged if not obstacle]
    related = Q(parent__in=going) | Q(pk__in=[document.parent_id for document in documents])
    staying = list(Document.with_binned.filter(related).exclude(pk__in=going).order_by("uploaded_at"))
    return [
        Prospect(
            one, obstacle, [kin for kin in staying if one.pk == kin.parent_id or kin.pk == one.parent_id]
        )
        for one, obstacle in judged
    ]


def holders(going: Sequence[uuid.UUID]) -> list[Holder]:
    """Find the messages whose originals hold these documents as attachments."""
    messages = messages_holding(going).exclude(pk__in=going).order_by("-uploaded_at", "pk")
    if not (judged := erasure_obstacles(list(messages[:MOST_MESSAGES]))):
        return []
    spent = set(spent_covers(going).values_list("pk", flat=True))
    return [Holder(message, obstacle, message.pk in spent) for message, obstacle in judged]
