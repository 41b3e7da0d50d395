"""Taking snapshots, and pruning them."""

import json
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.db import connection
from django.utils import timezone

from core import encryption
from core.backup import folder as layout
from core.backup.copying import Copier, Needs, drop_unneeded
from core.backup.folder import Folder, Snapshot, table_part, write_lines, write_private
from core.backup.passphrases import passphrase_from_environment
from core.backup.schema import SIGNS_OF_USE, applied_migrations, is_in_use, models_at, tables_of
from core.backup.tables import columns_of, last_id, one_moment, read_rows
from core.errors import ConflictError, RefusedError

MOST_ROUNDS = 30
OF_THE_MOMENT = {"core_heartbeat"}  # Their rows describe running processes.
UPGRADE_COPIES_LAST = timedelta(days=14)


@dataclass(frozen=True)
class Taken:
    snapshot: Snapshot
    copied: int
    copied_bytes: int


def take_snapshot(folder: Folder, needs: Needs | None) -> Taken:
    """Copy the database as of one moment, with the files that it needed then. Without `needs`, no files."""
    if not (migrations := applied_migrations()):
        raise RefusedError(
            "no_installation", "The database is empty. Check TRIAGEM_DATA_DIR and DATABASE_URL."
        )
    apps = models_at(migrations)
    with folder.writing(), closing(Copier(folder)) as copier:
        if needs:
            _refuse_to_bury(folder)
            # Most of the copying is done before the moment is chosen, so that its transaction stays short.
            with one_moment():
                copier.want(needs(apps))
            copier.copy()
        for _ in range(MOST_ROUNDS):
            with one_moment():
                if applied_migrations() != migrations:
                    raise ConflictError("upgraded", "The database is being upgraded. Back up afterwards.")
                moment = timezone.now()
                copier.want(needs(apps) if needs else ())
                # If an erasure takes a file first, a later moment needs it no more.
                if copier.copy():
                    about = {"migrations": migrations, "with_files": needs is not None}
                    snapshot = _write(folder, moment, apps, copier, about)
                    return Taken(snapshot, copier.copied, copier.copied_bytes)
    raise ConflictError("restless", "New files kept being erased before they could be copied. Try again.")


def prune(folder: Folder, keep: int | None) -> tuple[list[str], int]:
    """Drop all but the newest `keep` snapshots, and the files that no remaining one needs.

    Return the names of the dropped snapshots, and the number of dropped files.
    """
    with folder.writing():
        going = folder.snapshots()[:-keep] if keep else []
        for snapshot in going:
            folder.remove(snapshot)
        return [snapshot.path.name for snapshot in going], drop_unneeded(folder)


def backup_before_upgrade() -> Path:
    """Copy the database, whatever its schema, into TRIAGEM_BACKUP_DIR, and give the snapshot's path.

    Migrations change no stored file, so an upgrade does not wait for a copy of them.
    """
    folder = _upgrade_folder(passphrase_from_environment())
    new = take_snapshot(folder, None).snapshot
    with folder.writing():
        # An upgrade that fails halfway and is started again and again must not push out the first copy.
        for old in folder.snapshots():
            if old != new and _migrations_of(old) == new.manifest["migrations"]:
                folder.remove(old)
    expire_upgrade_copies()
    return new.path


def expire_upgrade_copies() -> None:
    """Delete the older copies taken before upgrades. They hold text that may have been erased since."""
    oldest = (datetime.now(UTC) - UPGRADE_COPIES_LAST).strftime(layout.NAME_FORMAT)
    plain = _upgrade_folder(None)
    for folder in (plain, *map(Folder, plain.path.glob("encrypted-*"))):  # Removing needs no passphrase.
        if any(snapshot.path.name < oldest for snapshot in folder.snapshots()):
            # If the folder is locked, another process sees to it.
            with suppress(ConflictError), folder.locked(), folder.drafting():
                for snapshot in folder.snapshots():
                    if snapshot.path.name < oldest:
                        folder.remove(snapshot)


def describe(snapshot: Snapshot) -> dict[str, Any]:
    manifest = snapshot.manifest
    shown = {key: manifest[key] for key in ("taken_at", "release", "engine", "with_files", "files")}
    rows = {table: about["rows"] for table, about in manifest["tables"].items()}
    counts = {"documents": rows.get("documents_document", 0), "rows": sum(rows.values())}
    return {
        "snapshot": snapshot.path.name,
        "encrypted": snapshot.cipher.encrypts,
        **shown,
        **counts,
        **manifest["faults"],
    }


def _upgrade_folder(passphrase: str | None) -> Folder:
    """Give each passphrase a folder of its own, so that changing it never stops an upgrade."""
    path, numbers = settings.BACKUP_DIR / "before-upgrade", count(1)
    if passphrase is None:
        return Folder(path)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    while True:
        with suppress(RefusedError):
            return Folder.opened(path / f"encrypted-{next(numbers)}", passphrase)


def _migrations_of(snapshot: Snapshot) -> list[str] | None:
    try:
        return snapshot.manifest["migrations"]
    except RefusedError:
        return None


def _refuse_to_bury(folder: Folder) -> None:
    """Refuse to back up an empty installation into the folder of one that was used.

    A scheduled backup that points at a new installation would otherwise push out the real snapshots.
    """
    if not is_in_use() and any(
        snapshot.manifest["tables"].get(table, {}).get("rows")
        for snapshot in folder.snapshots()
        for table in SIGNS_OF_USE
    ):
        message = f"This installation is empty, and {folder.path} holds the backups of one that is not."
        raise RefusedError("empty_installation", message)


def _write(folder: Folder, moment: datetime, apps: Apps, copier: Copier, about: dict[str, Any]) -> Snapshot:
    draft = folder.drafts / moment.astimezone(UTC).strftime(layout.NAME_FORMAT)
    draft.mkdir(mode=0o700)
    tables, cipher = {}, folder.cipher
    for table, model in tables_of(apps).items():
        rows = write_lines(
            draft / table_part(table), () if table in OF_THE_MOMENT else read_rows(model), cipher
        )
        tables[table] = {"columns": columns_of(model), "rows": rows, "last_id": last_id(model)}
    manifest = {
        "format": layout.FORMAT,
        "taken_at": moment.isoformat(),
        "release": version("triagem"),
        "engine": connection.vendor,
        "files": write_lines(draft / layout.FILE_LIST, copier.files(), cipher),
        "faults": copier.faults(),
        "with_encryption_key": cipher.encrypts,
        **about,
        "tables": tables,
    }
    write_private(draft / layout.MANIFEST, json.dumps(manifest, indent=1).encode(), cipher)
    # No key that decrypts the database's secrets lies in the clear beside them.
    withheld = encryption.secret_key_encrypts() and not cipher.encrypts
    write_private(draft / layout.SECRET, b"" if withheld else settings.SECRET_KEY.encode(), cipher)
    if cipher.encrypts:
        write_private(draft / layout.ENCRYPTION_KEYS, "\n".join(encryption.keys()).encode(), cipher)
    return folder.publish(draft)
