"""What an erasure leaves outside its transaction: files, and old bytes in SQLite's own.

A `Leftover` row is written with the erasure and deleted after its files, so the work can be cut anywhere.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

from django.db import OperationalError, connection, transaction
from django.utils.translation import gettext_lazy as _

from core.jobs import Claim, JobKind
from documents.deletion.copies import Sought, clear_stored_zips, clear_watched_folders
from documents.files import delete_derived, delete_unused_original
from documents.models import Document, Leftover

logger = logging.getLogger(__name__)

AT_ONCE = 200
READERS_WAIT_MS = 2000
REWRITTEN_UP_TO = 500 * 2**20  # Every writer waits for a rewrite.


def queue_clearing(documents: Sequence[Document]) -> None:
    """Call inside the transaction that deletes the documents' rows."""
    Leftover.objects.bulk_create(
        Leftover(document_id=document.pk, sha256=document.sha256, size=document.size)
        for document in documents
    )
    CLEAR.enqueue()
    transaction.on_commit(_try_at_once)


def clear_leftovers(limit: int | None = None) -> None:
    """Safe to repeat, and to run in two processes."""
    leftovers = list(Leftover.objects.all()[:limit])
    for leftover in leftovers:
        delete_derived(Document(pk=leftover.document_id))
        delete_unused_original(leftover.sha256)
    try:
        if unused := [
            one for one in leftovers if not Document.with_binned.filter(sha256=one.sha256).exists()
        ]:
            clear_stored_zips(Sought(unused))
            clear_watched_folders(Sought(unused))
        Leftover.objects.filter(pk__in=[leftover.pk for leftover in leftovers]).delete()
    finally:
        _empty_log()


def _try_at_once() -> None:
    try:
        clear_leftovers(AT_ONCE)
    except Exception as error:  # The erasure has committed, and the job shows a failure that lasts.
        logger.warning("Erased documents' files are left to a job, after %s", type(error).__name__)


def _clear(_claim: Claim) -> None:
    clear_leftovers()
    _rewrite_database()


def _rewrite_database() -> None:
    """`secure_delete` misses the old copies that SQLite leaves inside a page when it moves rows."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    if Path(connection.settings_dict["NAME"]).stat().st_size <= REWRITTEN_UP_TO:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
        _empty_log()


def _empty_log() -> None:
    """The log keeps old pages, and the main file its stale ones, until a checkpoint."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        # Writers queue while a checkpoint waits for a reader, so it does not wait long.
        cursor.execute(f"PRAGMA busy_timeout={READERS_WAIT_MS}")
        try:
            busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    if busy:
        raise OperationalError("The write-ahead log is in use.")


CLEAR = JobKind(
    "clear_erased", _("Delete erased documents' files"), _clear, max_attempts=20, one_at_a_time=True
)
