"""Giving committed entries their place in the chain.

An entry is recorded in a transaction that holds row locks and takes more. Locking the chain's head there
would make uploads, which run beside other changes, wait for them. So the head is locked only after the
commit, in a transaction that waits for nothing else.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.signals import request_finished, request_started
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection, transaction
from django.dispatch import receiver

from core.auditing.hashes import link_hash
from core.models import AuditEntry, AuditHead

logger = logging.getLogger(__name__)

BATCH = 2000
PAUSE_SECONDS = 2


class _State(threading.local):
    recorded = False  # Since the last commit that was seen.
    owed = False  # Committed, and not linked yet.
    together = False
    not_before = 0.0


_state = _State()


def link_entries() -> int:
    """Link every committed entry that has no place yet, whoever recorded it, and say how many there were."""
    waiting = AuditEntry.objects.filter(sequence=None).order_by("sequence", "id").values_list("id", "digest")
    statement = (
        f"UPDATE {AuditEntry._meta.db_table} SET sequence = %s, previous = %s, hash = %s WHERE id = %s"
    )
    linked, more = 0, waiting.exists()
    while more:
        with transaction.atomic(), connection.cursor() as cursor:
            # The stored head and the stored digests are trusted on purpose. Going on from the last entry
            # would hide a cut-off tail, and digesting an entry again would hide a change to it.
            head, _ = AuditHead.objects.select_for_update().get_or_create(pk=1)
            links = []
            for pk, digest in waiting[:BATCH]:
                previous = head.hash
                head.count += 1
                head.hash = link_hash(previous, head.count, pk, digest)
                links.append((head.count, previous, head.hash, pk))
            if links:
                cursor.executemany(statement, links)  # `bulk_update` would hold the lock far longer.
                head.save()
        linked, more = linked + len(links), len(links) == BATCH
    return linked


def link_after_commit() -> None:
    # Each entry asks, since a savepoint that rolls back takes its callbacks along. Only the first one acts.
    _state.recorded = True
    transaction.on_commit(_committed)


@contextmanager
def linking_together() -> Iterator[None]:
    """For work that commits many times: link at the first commit, every few seconds, and at the end.

    Every request is such a block already, and skips the first link.
    """
    outer, _state.together = _state.together, True
    try:
        yield
    finally:
        if not outer:
            _end_together()


def _committed() -> None:
    if _state.recorded:
        _state.recorded, _state.owed = False, True
        if not _state.together or time.monotonic() >= _state.not_before:
            _link_owed()


def _link_owed() -> None:
    _state.owed = False
    try:
        link_entries()
    except DatabaseError as error:
        # The change itself is committed, and must not be reported as failed.
        logger.warning("Audit entries wait for the next link (%s)", type(error).__name__)
    _state.not_before = time.monotonic() + PAUSE_SECONDS if _state.together else 0.0


def _end_together() -> None:
    _state.together, _state.not_before = False, 0.0
    if _state.owed:
        _link_owed()


@receiver(request_started)
def _start_request(**kwargs: Any) -> None:
    _state.together, _state.not_before = True, time.monotonic() + PAUSE_SECONDS  # Mostly after the answer.


@receiver(request_finished)
def _finish_request(**kwargs: Any) -> None:
    """A signal and not middleware, because a streamed download records entries after its view returned."""
    reconnects = _state.owed and connection.connection is None
    _end_together()
    if reconnects:
        close_old_connections()
