"""Copying an encrypted snapshot into a plain backup folder, for other tools and for earlier releases."""

import shutil

from core.backup.folder import CHECKSUMS, FILE_LIST, Folder, Snapshot, private_file, write_lines
from core.backup.restoring import check_snapshot
from core.errors import RefusedError


def decrypt_snapshot(folder: Folder, snapshot: Snapshot, target: Folder) -> Snapshot:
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


def _copy(folder: Folder, sha256: str, target: Folder) -> int:
    with folder.open_copy(sha256) as source:
        return target.add_copy(source)[1]
