"""Checkpoints of SQLite's write-ahead log that cannot meet the "WAL-reset bug".

A writer starts the log afresh when it finds all of it copied to the database. If that happens just as another
checkpoint begins, an affected SQLite takes the new log for copied, and later loses pages of it
(https://sqlite.org/wal.html#walresetbug). So automatic checkpoints are off, ours take turns, and each commits
one page first. The log is then not all copied, and nobody can start it afresh until this checkpoint is done.
The checkpoint that SQLite makes as the last connection closes has the database to itself.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

LIMIT = 4 * 2**20  # Where SQLite's own checkpoints would come.
WAIT_MS = 200  # Writers queue while a checkpoint waits for readers.
SETTINGS = ("PRAGMA wal_autocheckpoint=0", f"PRAGMA journal_size_limit={LIMIT}")


def has_reset_bug(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> bool:
    """Whether this release of SQLite lacks the fix. A distribution may have added it under an old number."""
    return version < {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get((version[0], version[1]), (3, 51, 3))


def log_bytes(database: str | Path) -> int:
    try:
        return Path(f"{database}-wal").stat().st_size
    except OSError:
        return 0


def checkpoint(database: str | Path, *, empty: bool = False, wait_ms: int = WAIT_MS) -> bool:
    """Copy the whole log to the database, so that it starts afresh. False if a connection is in the way.

    With `empty`, the log's file is cut to nothing.
    """
    mode = "TRUNCATE" if empty else "RESTART"
    try:
        with (
            FileLock(f"{database}-checkpoint", timeout=0, mode=0o600),
            closing(sqlite3.connect(database, wait_ms / 1000, isolation_level=None)) as own,
        ):
            for setting in SETTINGS:
                own.execute(setting)
            [(unused,)] = own.execute("PRAGMA user_version")
            own.execute(f"PRAGMA user_version={unused}")  # The one page.
            # Asking for a mode that locks writers out is not enough: if it times out, it goes on without.
            busy, *_pages = own.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
            return not busy
    except Timeout:
        return False
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise
        return False
