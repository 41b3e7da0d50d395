"""Writing records' history."""

import uuid
from collections.abc import Iterable

from django.db.models import F, QuerySet

from core.inserting import insert_from
from core.models import User
from documents.models import Document
from documents.retention.protection.models import Act, Change


def documents_of(ids: Iterable[uuid.UUID]) -> QuerySet[Document]:
    return Document.with_binned.filter(pk__in=list(ids))


def note(
    documents: QuerySet[Document],
    act: Act,
    *,
    before: object = None,
    after: object = None,
    cause: str = "",
    reason: str = "",
    by: User | None = None,
) -> int:
    """Add a line to each one's history, and return their number. Call under `lock_custody`."""
    words = {"before": str(before or ""), "after": str(after or ""), "reason": reason}
    return insert_from(Change, documents, document=F("pk"), act=act, cause=cause, by=by and by.pk, **words)
