"""Removing the bytes of deleted rows from SQLite's files. On PostgreSQL, nothing here has work to do."""

import time

from django.db import connection

from core.sqlite3.log import checkpoint
from documents.fulltext.engines import purge_deleted

REWRITTEN_UP_TO = 500 * 2**20  # Every writer waits for a rewrite.
READERS_WAIT_MS = 2000
TRY_MS = 200


def database_bytes() -> int:
    """The size of SQLite's database, which is what a rewrite costs."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(cursor.fetchone()[0])


def rewrite_database() -> None:
    """Rewrite the full-text index, then the file. Call `empty_log` afterwards.

    `secure_delete` misses the old copies that SQLite leaves inside a page when it moves rows.
    """
    purge_deleted()
    if _can_scrub() and database_bytes() <= REWRITTEN_UP_TO:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")


def empty_log() -> bool:
    """Drop the old pages that the log and the main file keep. False if another connection is in the way.

    Writers queue during a try, so each is short.
    """
    if not _can_scrub():
        return True
    ends = time.monotonic() + READERS_WAIT_MS / 1000
    with connection.wrap_database_errors:
        while not checkpoint(connection.settings_dict["NAME"], empty=True, wait_ms=TRY_MS):
            if time.monotonic() >= ends:
                return False
            time.sleep(TRY_MS / 2000)
    return True


def _can_scrub() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block
