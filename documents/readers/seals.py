"""Ties the record of reads to the audit log's chain, checks it, and deletes it when its time is up.

A seal is an audit entry with the digest of the reads that have come since the seal before it.
"""

import hashlib
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.audit import Action
from core.locks import lock_until_commit
from core.models import AuditEntry
from documents.readers.models import Read
from documents.readers.pending import store_pending

SEALED = Action("reads_sealed", _("Sealed the record of reads"))
EXPIRED = Action("reads_expired", _("Deleted old records of reads"))

SEALED_AFTER = timedelta(days=1)
FOR_EVER = 100_000  # Days.
BATCH = 5000
LOCK = 0x7265616473


def tend_reads() -> None:
    """Store the waiting reads, seal those that are a day old, and delete those kept long enough."""
    store_pending()
    _seal()
    _expire()


def broken_seals() -> Iterator[AuditEntry]:
    """Yield each seal that no longer matches its reads, because one was changed, added or removed."""
    after = 0
    for seal in list(_entries(SEALED)):
        last = seal.details["last"]
        # The second look is for reads that expire during the check.
        if (
            last > _reached(EXPIRED)
            and _digest(after, last) != seal.details.get("digest")
            and last > _reached(EXPIRED)
        ):
            yield seal
        after = last


def _seal() -> None:
    after = _reached(SEALED)
    oldest = Read.objects.filter(pk__gt=after).order_by("pk").first()
    if oldest is None or timezone.now() - oldest.at < SEALED_AFTER:
        return
    last = _last_id()
    digest = _digest(after, last)
    with transaction.atomic():
        lock_until_commit(LOCK)
        if _reached(SEALED) == after:  # Or another worker was first.
            SEALED.record(None, last=last, digest=digest)


def _expire() -> None:
    kept = timedelta(days=min(settings.READS_KEPT_DAYS or FOR_EVER, FOR_EVER))
    if (old := _entries(SEALED).filter(at__lt=timezone.now() - kept).last()) is None:
        return
    last = old.details["last"]
    if last > _reached(EXPIRED):
        with transaction.atomic():
            EXPIRED.record(None, last=last)
    expired = Read.objects.filter(pk__lte=last).order_by("pk").values("pk")
    while expired.exists():
        Read.objects.filter(pk__in=expired[:BATCH]).delete()


def _entries(action: Action) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(action=action.code, details__has_key="last").order_by("pk")


def _reached(action: Action) -> int:
    entry = _entries(action).last()
    return entry.details["last"] if entry else 0


@transaction.atomic
def _last_id() -> int:
    if connection.vendor == "postgresql":  # An insert that is under way may hold a lower id.
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {Read._meta.db_table} IN SHARE MODE")
    return Read.objects.aggregate(last=Max("pk"))["last"]


def _digest(after: int, last: int) -> str:
    digest, reads = hashlib.sha256(), Read.objects.filter(pk__lte=last).order_by("pk")
    rows = reads.values_list("pk", "document_id", "user", "token_id", "act", "at")
    while batch := list(rows.filter(pk__gt=after)[:BATCH]):
        for *ids, at in batch:
            digest.update(f"{' '.join(map(str, ids))} {int(at.timestamp())}\n".encode())
        after = batch[-1][0]
    return digest.hexdigest()
