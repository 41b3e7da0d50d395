"""Keeping the code and the database's schema in step: an upgrade backs up first, and older code stops."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db import Error as DatabaseError
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from core.backup.snapshots import backup_before_upgrade
from core.errors import RefusedError

logger = logging.getLogger(__name__)

# A pair of numbers, which PostgreSQL keeps apart from the single ones of core.locks.
LOCK_KEY = (0x74726961, 1)
WATCH_SECONDS = 2
GRACE_SECONDS = 15


def check_schema() -> bool:
    """Whether migrations are pending. Refuses a database that a later release has migrated."""
    executor = MigrationExecutor(connection)
    _refuse_unknown(executor.loader)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def migration_lock() -> Iterator[None]:
    """Held by one process at a time, on whichever machine, and freed if that process dies."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # A connection of its own, since the lock ends with it and a backup may close the usual one.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder, holder.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", LOCK_KEY)
        yield


def back_up_if_used() -> Path | None:
    """Call under `migration_lock`. A database that was never migrated has nothing to lose."""
    if not MigrationRecorder(connection).applied_migrations():
        return None
    try:
        return backup_before_upgrade()
    except Exception as error:
        raise RefusedError(
            "backup_failed",
            f"The database was not upgraded, because its backup failed: {error}\n"
            f"Make room in {settings.BACKUP_DIR}, or name another folder in TRIAGEM_BACKUP_DIR. "
            "If you have a backup of your own, run: triagem migrate --no-backup",
        ) from error


def stop_when_outdated() -> threading.Event:
    """End this process once a later release migrates the database. The event says that it has."""
    outdated = threading.Event()
    # Read now: an upgrade in place would put the later release's migrations on this disk.
    loader = MigrationLoader(None)

    def watch() -> None:
        while not outdated.wait(WATCH_SECONDS):
            try:
                _refuse_unknown(loader)
            except DatabaseError:
                connection.close()
            except RefusedError as refusal:
                logger.error("Stopping. %s", refusal.message)
                outdated.set()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)  # A long job's lease runs out, and a newer worker takes it up.

    threading.Thread(target=watch, daemon=True).start()
    return outdated


def _refuse_unknown(loader: MigrationLoader) -> None:
    known = set(loader.disk_migrations)
    known.update(key for migration in loader.disk_migrations.values() for key in migration.replaces)
    if unknown := sorted(MigrationRecorder(connection).applied_migrations().keys() - known):
        raise RefusedError(
            "newer_schema",
            "The database was upgraded by a later release of Triagem: this one does not know "
            f"{', '.join('.'.join(key) for key in unknown[:3])}. "
            "Install that release, or restore the backup that was taken before the upgrade.",
        )
