"""Prevents deadlocks: a transaction takes one write lock first, and any other lock after it.

A change calls listeners, which lock documents, the base, records and job rows as they need them. No order
among those could be kept by hand. With one lock in front, only its holder waits while holding anything, so no
two transactions wait for each other. SQLite works that way by itself; on PostgreSQL, `_WriteLock` does it for
every connection.
"""

import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import OperationalError, connection, connections, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver

T = TypeVar("T")

WRITE_LOCK = 0x7772697465
LONGEST_WAIT = "60s"  # As on SQLite. Then the request gets a 503, and the job is tried later.
LONGEST_SILENCE = "5min"  # The server ends the session of a holder whose machine has vanished.
LOCK_NOT_AVAILABLE = "55P03"

_TAKE = (
    "SELECT set_config('lock_timeout', %s, true),"
    " set_config('idle_in_transaction_session_timeout', %s, true), pg_advisory_xact_lock(%s)"
)
_NEVER_WAIT = "SET LOCAL lock_timeout = '5ms'"
# A transaction that starts like this cannot deadlock: it gives up instead of waiting, or locks no row.
_STAYS_OUT = re.compile(f"{_NEVER_WAIT}|SET TRANSACTION .*READ ONLY")
_TABLE = re.compile(r'(?:SELECT .*? FROM|INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')
_WRITES = ("INSERT", "UPDATE", "DELETE")
# Tables that need no write lock, so that signing in and reading go on during a long change. Whoever locks
# their rows waits for nothing else.
_APART = ("django_session", "axes_", "core_audit", "documents_read")
# Tables that need none outside a transaction, being written a row or a claim at a time: leases, heartbeats.
_APART_ALONE = (*_APART, "core_")
_REPEATABLE = ("core_apitoken", "documents_read")  # Harmless to write twice: a token's last use, and reads.


class _Thread(threading.local):
    lasting = 0


_thread = _Thread()


def lock_until_commit(key: int) -> None:
    """Wait for any other transaction that has locked this 63-bit number, and hold it until this one ends.

    A transaction on SQLite already keeps every other writer out.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [key])


def run_unqueued(work: Callable[[], T]) -> T:
    """Run `work` in a transaction that skips the write lock, for work that seldom meets another's rows.

    If it would have to wait for any lock, it is rolled back and run again under the write lock. So `work`
    must be safe to run twice.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        before = lasting_effects()
        try:
            with transaction.atomic():
                with connection.cursor() as cursor:
                    cursor.execute(_NEVER_WAIT)
                return work()
        except OperationalError as error:
            if sqlstate(error) != LOCK_NOT_AVAILABLE or lasting_effects() != before:
                raise
    with transaction.atomic():
        return work()


def sqlstate(error: BaseException) -> str:
    """Give PostgreSQL's code for one of Django's database errors, or ""."""
    return getattr(error.__cause__, "sqlstate", None) or ""


def lasting_effects() -> int:
    """Count what this thread has done that no rollback takes back: commits on PostgreSQL, and those noted."""
    return _thread.lasting


def note_lasting_effect() -> None:
    """Keep the request or command in hand from being run again after a deadlock."""
    _thread.lasting += 1


class _WriteLock:
    """Sees each statement of one connection, and takes the write lock before the first that needs it."""

    def __init__(self) -> None:
        self.settled = False  # The open transaction has the lock, or stays out.

    def __call__(self, execute: Any, sql: Any, params: Any, many: bool, context: dict[str, Any]) -> Any:
        database = context["connection"]
        if not database.in_atomic_block:
            if not str(sql).startswith(_WRITES):
                return execute(sql, params, many, context)
            # `atomic` cannot reach a copy of a connection, which is therefore treated as another program.
            is_own = database is connections[database.alias]
            if not (table := _table_of(sql)).startswith(_APART_ALONE) and is_own:
                with transaction.atomic(database.alias):  # A statement can hold a row and wait for the next.
                    return self(execute, sql, params, many, context)
            result = execute(sql, params, many, context)
            if not table.startswith(_REPEATABLE):
                note_lasting_effect()
            return result
        if database.connection.info.transaction_status.name == "IDLE":
            database.on_commit(note_lasting_effect)
            self.settled = bool(_STAYS_OUT.match(str(sql)))
        if not self.settled and not _table_of(sql).startswith(_APART):
            with database.wrap_database_errors:
                database.connection.execute(_TAKE, [LONGEST_WAIT, LONGEST_SILENCE, WRITE_LOCK])
            self.settled = True
        return execute(sql, params, many, context)


def _table_of(sql: object) -> str:
    return found[1] if (found := _TABLE.match(str(sql))) else ""


@receiver(connection_created)
def _watch(connection: Any, **kwargs: Any) -> None:
    wrappers = connection.execute_wrappers
    if connection.vendor == "postgresql" and not any(isinstance(one, _WriteLock) for one in wrappers):
        wrappers.insert(0, _WriteLock())  # Django's `execute_wrapper` removes the last when its block ends.
