"""What erasing some documents would do."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from documents.hooks import Way, obstacles
from documents.models import Document


@dataclass(frozen=True)
class Prospect:
    document: Document
    obstacle: str
    lives_on_in: list[Document]
    """Its bundle or its parts, where they would stay."""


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
