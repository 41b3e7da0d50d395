"""Recording that a request's user read documents."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from core.inserting import insert_from
from core.models import ApiToken
from core.tokens import digest_of
from documents.models import Document
from documents.readers.models import ON_A_PAGE, Act, Read
from documents.readers.pending import is_storing, keep_pending

LOCK_WAIT_MS = 50


def record_read(request: HttpRequest, documents: QuerySet[Any] | Sequence[uuid.UUID], act: Act) -> None:
    """Record that the request's user read documents, given as ids or as rows with those primary keys.

    Call it outside any transaction, before the content is sent. If the database is busy, the record waits
    in a file. If that fails too, OSError is raised, so that nothing leaves unrecorded.
    """
    if request.method == "HEAD":
        return
    now = timezone.now()
    reader = {**_reader(request), "hour": int(now.timestamp()) // 3600}
    # A document's page shows its pictures.
    earlier = Read.objects.filter(**reader, act__in=[act, Act.OPENED] if act == Act.PICTURED else [act])
    values = {**reader, "act": act.value, "at": now}
    if isinstance(documents, QuerySet):
        unrecorded = _unrecorded(documents.values("pk"), earlier)
        if _inserted(unrecorded, values) is None:
            keep_pending(list(unrecorded.values_list("pk", flat=True)), values)
        return
    known = earlier.filter(document_id__in=documents).values_list("document_id", flat=True)
    # A repeat takes no lock. Fewer are inserted if a document has just been erased or recorded.
    new = set(documents) - set(known)
    if new and _inserted(_unrecorded(new, earlier), values) != len(new) and (left := new - set(known.all())):
        keep_pending(left, values)


def _reader(request: HttpRequest) -> dict[str, Any]:
    if user := getattr(request, "auth", None):
        secret = request.headers["Authorization"].partition(" ")[2]
        return {"user": user.pk, "token_id": _token_id(digest_of(secret))}
    return {"user": request.user.pk, "token_id": ON_A_PAGE}


@lru_cache(1024)
def _token_id(digest: str) -> int:
    return ApiToken.objects.values_list("pk", flat=True).get(digest=digest)


def _unrecorded(ids: Any, earlier: QuerySet[Read]) -> QuerySet[Document]:
    return Document.with_binned.filter(~Exists(earlier.filter(document_id=OuterRef("pk"))), pk__in=ids)


def _inserted(documents: QuerySet[Document], values: dict[str, Any]) -> int | None:
    """Insert a read of each document, and give their number; None if the database cannot take them now."""
    if not is_storing():  # Otherwise it is known to be busy.
        with suppress(DatabaseError), _waiting_briefly():
            return insert_from(Read, documents, document_id=F("pk"), **values)
    return None


@contextmanager
def _waiting_briefly() -> Iterator[None]:
    """Shorten the wait for SQLite's write lock. On PostgreSQL, other writers do not hold up an insert."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA busy_timeout={LOCK_WAIT_MS}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout={connection.settings_dict['OPTIONS']['timeout'] * 1000}")
