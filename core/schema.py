"""Keeping the code and the database's schema in step: an upgrade backs up first, and older code stops."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db import Error as DatabaseError
from filelock import FileLock

from core.errors import RefusedError
from core.portable import stop_self

logger = logging.getLogger(__name__)

# A pair of numbers, which PostgreSQL keeps apart from the single ones of core.locks.
LOCK_KEY = (0x74726961, 1)
WATCH_SECONDS = 2
GRACE_SECONDS = 15


def is_current() -> bool:
    """Whether the database has exactly this release's migrations. It imports none of them, and no model."""
    if not all(map(str.islower, settings.INSTALLED_APPS)):
        return False  # One is named by its AppConfig, whose label only Django's loader can tell.
    try:
        return _applied() == _on_disk()
    except DatabaseError:
        return False


def check_schema() -> bool:
    """Whether migrations are pending. Refuses a database that a later release has migrated."""
    if is_current():
        return False
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    _refuse_unknown(_known())
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def migration_lock() -> Iterator[None]:
    """Let one process at a time migrate, on whichever machine. The lock is freed if that process dies."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # A connection of its own, since the lock ends with it and a backup may close the usual one.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder, holder.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", LOCK_KEY)
        yield


def back_up_if_used() -> Path | None:
    """Back up the database, unless it was never migrated, and give the path. Call under `migration_lock`."""
    from core.backup.snapshots import backup_before_upgrade  # It needs the models.

    if not _applied():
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
    known = _on_disk() if is_current() else _known()

    def watch() -> None:
        seen = None
        while not outdated.wait(WATCH_SECONDS):
            try:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT COUNT(*), MAX(id) FROM django_migrations")
                    mark = cursor.fetchone()
                if mark != seen:
                    _refuse_unknown(known)
                    seen = mark
            except DatabaseError:
                connection.close()
            except RefusedError as refusal:
                logger.error("Stopping. %s", refusal.message)
                outdated.set()
        stop_self()
        time.sleep(GRACE_SECONDS)
        os._exit(1)  # A long job's lease runs out, and a newer worker takes it up.

    threading.Thread(target=watch, daemon=True).start()
    return outdated


def _applied() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())


def _on_disk() -> set[tuple[str, str]]:
    """List the migrations of the installed apps by their files' names, without importing them."""
    found = set()
    for app in settings.INSTALLED_APPS:
        package = find_spec(app)
        folders = [
            str(Path(one, "migrations")) for one in (package and package.submodule_search_locations) or ()
        ]
        found |= {(app.rpartition(".")[2], module.name) for module in iter_modules(folders)}
    return found


def _known() -> set[tuple[str, str]]:
    """List the migrations on disk and those that they replace, which takes importing them all."""
    from django.db.migrations.loader import MigrationLoader

    migrations = MigrationLoader(None).disk_migrations
    return {*migrations, *(key for migration in migrations.values() for key in migration.replaces)}


def _refuse_unknown(known: set[tuple[str, str]]) -> None:
    if unknown := sorted(_applied() - known):
        raise RefusedError(
            "newer_schema",
            "The database was upgraded by a later release of Triagem: this one does not know "
            f"{', '.join('.'.join(key) for key in unknown[:3])}. "
            "Install that release, or restore the backup that was taken before the upgrade.",
        )
