"""Reading a snapshot back: checking it, restoring it into an empty installation, or copying it decrypted."""

import hashlib
import os
import shutil
import tempfile
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone

from core.backup.folder import (
    CHECKSUMS,
    ENCRYPTION_KEYS,
    FILE_LIST,
    MANIFEST,
    SECRET,
    DamagedError,
    Folder,
    Snapshot,
    table_part,
    write_lines,
    write_private,
)
from core.backup.schema import applied_migrations, is_in_use, migrate_to, models_at, tables_of
from core.backup.tables import columns_of, continue_after, write_rows
from core.encryption import adopt_keys
from core.errors import ConflictError, RefusedError
from core.schema import migration_lock
from core.storage import private_file

IN_MEMORY_BYTES = 2**22


@dataclass(frozen=True)
class Restored:
    upgraded: bool
    secret_key_differs: bool


def check_snapshot(folder: Folder, snapshot: Snapshot) -> dict[str, Any]:
    """Read every byte that a restore would, and give the snapshot's models by table."""
    tables = tables_of(models_at(snapshot.manifest["migrations"]))
    listed = {table: set(about["columns"]) for table, about in snapshot.manifest["tables"].items()}
    if listed != {table: set(columns_of(model)) for table, model in tables.items()}:
        raise DamagedError(snapshot.path / MANIFEST)
    for part in (SECRET, *map(table_part, tables)):
        snapshot.checked(part)
    _encryption_keys(snapshot)
    for _, sha256, _ in snapshot.lines(FILE_LIST):
        with folder.open_copy(sha256) as copy:
            found = hashlib.file_digest(copy, "sha256").hexdigest()  # type: ignore[call-overload]
        if found != sha256:
            raise DamagedError(folder.copy_of(sha256))
    return tables


def restore_snapshot(folder: Folder, snapshot: Snapshot) -> Restored:
    """Put back the files, the keys and the rows, and then migrate to this release.

    The rows come last and in one transaction, so a restore that is cut short can simply be run again.
    """
    _require_empty()
    models_at(applied_migrations())  # Refuses a database that a later release has migrated.
    with folder.reading():
        tables = check_snapshot(folder, snapshot)
        for name, sha256, _ in snapshot.lines(FILE_LIST):
            _put_back(folder, name, sha256)
        with migration_lock():
            _require_empty()  # The files may have taken hours.
            migrate_to(snapshot.manifest["migrations"])
            same_key = _adopt_key(snapshot.read(SECRET).decode())
            if keys := _encryption_keys(snapshot):
                adopt_keys(keys)
            _load(snapshot, tables)
            call_command("migrate", interactive=False, verbosity=0)
    return Restored(applied_migrations() != snapshot.manifest["migrations"], not same_key)


def decrypt_snapshot(folder: Folder, snapshot: Snapshot, target: Folder) -> Snapshot:
    """Copy an encrypted snapshot into a plain backup folder, for other tools and for earlier releases."""
    if not folder.cipher.encrypts:
        raise RefusedError("not_encrypted", f"{folder.path} is not encrypted.")
    if target.snapshots():
        raise RefusedError("not_empty", f"{target.path} already holds backups. Choose a new folder.")
    with folder.reading():
        check_snapshot(folder, snapshot)
        with target.writing():
            draft = target.drafts / snapshot.path.name
            draft.mkdir(mode=0o700)
            for part in {path.name for path in snapshot.path.iterdir()} - {CHECKSUMS, FILE_LIST}:
                with snapshot.open(part) as source, private_file(draft / part) as plain:
                    shutil.copyfileobj(source, plain)
            files = (
                (name, sha256, _copy(folder, sha256, target)) for name, sha256, _ in snapshot.lines(FILE_LIST)
            )
            write_lines(draft / FILE_LIST, files)
            return target.publish(draft)


def _require_empty() -> None:
    if is_in_use():
        message = "A restore needs an empty installation, and this one has been used."
        raise ConflictError("not_empty", f"{message} Set TRIAGEM_DATA_DIR (and DATABASE_URL) to new ones.")


def _put_back(folder: Folder, name: str, sha256: str) -> None:
    """Store a file from the backup, unless the storage outlived the database and still has it unchanged."""
    if default_storage.exists(name):
        with default_storage.open(name) as stored:
            if hashlib.file_digest(stored, "sha256").hexdigest() == sha256:
                return
        default_storage.delete(name)
    with folder.open_copy(sha256) as copy, tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as decrypted:
        if not copy.seekable():  # A bucket reads it twice.
            shutil.copyfileobj(copy, decrypted)
        # A File without a name is false, and boto would send it as empty.
        default_storage.save(name, File(copy if copy.seekable() else decrypted, name))


def _encryption_keys(snapshot: Snapshot) -> list[str]:
    held = snapshot.manifest.get("with_encryption_key")
    return snapshot.read(ENCRYPTION_KEYS).decode().splitlines() if held else []


def _adopt_key(key: str) -> bool:
    """Take over the snapshot's secret key, if it has one. Return False if the environment sets another."""
    if key in ("", settings.SECRET_KEY):
        return True
    draft = settings.DATA_DIR / "secret-key.part"
    write_private(draft, key.encode())
    draft.replace(settings.DATA_DIR / "secret-key")
    return not os.environ.get("TRIAGEM_SECRET_KEY")


@transaction.atomic
def _load(snapshot: Snapshot, tables: dict[str, Any]) -> None:
    _require_empty()
    # Migrations have put in rows, such as the default rules, that the snapshot has too.
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables)))
    for table, model in tables.items():
        about = snapshot.manifest["tables"][table]
        write_rows(model, about["columns"], snapshot.lines(table_part(table)))
        if about["last_id"]:
            continue_after(model, about["last_id"])
    if jobs := tables.get("core_job"):  # Their workers are gone, so the first sweep takes them back.
        jobs._base_manager.filter(state="running").update(lease=None, lease_ends_at=timezone.now())


def _copy(folder: Folder, sha256: str, target: Folder) -> int:
    with folder.open_copy(sha256) as source:
        return target.add_copy(source)[1]
