"""Clearing what an erasure's transaction cannot remove: stored files, and old bytes in SQLite's file.

The erasure writes a `Leftover` row, which is deleted after its files, and a job, which is deleted after the
database's rewrite. So the work can be cut anywhere.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from core.jobs import RETRY_DELAY, Claim, JobKind
from core.models import Job
from documents.deletion.copies import Sought, clear_stored_zips, clear_watched_folders
from documents.deletion.scrubbing import (
    READERS_WAIT_MS,
    REWRITTEN_UP_TO,
    database_bytes,
    empty_log,
    rewrite_database,
)
from documents.fulltext.engines import purge_deleted
from documents.models import Document, Leftover
from documents.storage.files import delete_derived, delete_unused_original

# Earlier releases defined some of these here, and programs may import them.
__all__ = ["CLEAR", "READERS_WAIT_MS", "REWRITTEN_UP_TO", "clear_leftovers", "end_series", "queue_clearing"]

logger = logging.getLogger(__name__)

AT_ONCE = 200
SMALL_DATABASE = 10 * 2**20  # Rewriting it is too quick to be worth sharing.
GATHERING = timedelta(minutes=1)  # How long a rewrite waits for further erasures.
ABANDONED_AFTER = timedelta(hours=1)  # How long it waits for a series to go on.
ONLY_THE_LOG = "log"


def queue_clearing(documents: Sequence[Document], series: str = "") -> None:
    """Queue the clean-up, inside the transaction that deletes the documents' rows.

    Erasures of one `series` share a rewrite of the database, which `end_series` does.
    """
    Leftover.objects.bulk_create(
        Leftover(document_id=document.pk, sha256=document.sha256, size=document.size)
        for document in documents
    )
    if series:
        CLEAR.enqueue_later(series, ABANDONED_AFTER)
    elif database_bytes() <= SMALL_DATABASE:
        CLEAR.enqueue()
    elif not _jobs("").filter(state=Job.State.WAITING).exists():
        CLEAR.enqueue_later("", GATHERING)
    transaction.on_commit(partial(_try_at_once, files_only=True) if series else _try_at_once)


def end_series(series: str) -> bool:
    """Remove every trace of a series of erasures. False if the database is busy: call again later."""
    clear_leftovers()
    if _jobs(series).exists():
        rewrite_database()
        CLEAR.cancel(series)
    return empty_log()


def clear_leftovers(limit: int | None = None) -> None:
    """Delete erased documents' files. Safe to repeat, and to run in two processes."""
    leftovers = list(Leftover.objects.all()[:limit])
    for leftover in leftovers:
        delete_derived(Document(pk=leftover.document_id))
        delete_unused_original(leftover.sha256)
    if unused := [one for one in leftovers if not Document.with_binned.filter(sha256=one.sha256).exists()]:
        clear_stored_zips(Sought(unused))
        clear_watched_folders(Sought(unused))
    Leftover.objects.filter(pk__in=[leftover.pk for leftover in leftovers]).delete()


def _jobs(subject: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=CLEAR.name, subject=subject)


def _try_at_once(*, files_only: bool = False) -> None:
    try:
        clear_leftovers(AT_ONCE)
        if not files_only:
            if database_bytes() <= SMALL_DATABASE:
                purge_deleted()
            empty_log()
    except Exception as error:  # The erasure has committed, and the job shows a failure that lasts.
        logger.warning("Erased documents' files are left to a job, after %s", type(error).__name__)


def _clear(claim: Claim) -> None:
    if claim.subject != ONLY_THE_LOG:
        clear_leftovers()
        rewrite_database()
    if not empty_log():
        with claim.completing():
            CLEAR.enqueue_later(ONLY_THE_LOG, RETRY_DELAY)


CLEAR = JobKind(
    "clear_erased",
    _("Delete erased documents' files"),
    _clear,
    priority=-2,
    max_attempts=20,
    one_at_a_time=True,
)
