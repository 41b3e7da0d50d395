"""A backup folder: its snapshots, and the files that they share."""

import gzip
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from core.errors import ConflictError, RefusedError

FORMAT = 1
MARK = "triagem-backup"
MANIFEST, CHECKSUMS, SECRET, FILE_LIST = "manifest.json", "SHA256SUMS", "secret-key", "files.jsonl.gz"
NAME_FORMAT = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}Z")


class DamagedError(RefusedError):
    def __init__(self, path: Path) -> None:
        super().__init__("damaged_backup", f"The backup is damaged: {path} is missing or was changed.")


@dataclass(frozen=True)
class Snapshot:
    path: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        manifest = json.loads(self.checked(MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            message = f"Snapshot {self.path.name} is in the format of a later release of Triagem."
            raise RefusedError("newer_format", message)
        return manifest

    def checked(self, part: str) -> Path:
        sums, path = self.path / CHECKSUMS, self.path / part
        if not sums.is_file():
            raise DamagedError(sums)
        if f"{digest_of(path)}  {part}".encode() not in sums.read_bytes().splitlines():
            raise DamagedError(path)
        return path

    def lines(self, part: str) -> Iterator[Any]:
        with gzip.open(self.checked(part)) as file:
            yield from map(json.loads, file)


@dataclass(frozen=True)
class Folder:
    path: Path

    def snapshots(self) -> list[Snapshot]:
        """Oldest first."""
        paths = sorted((self.path / "snapshots").glob("*"))
        return [Snapshot(path) for path in paths if _NAME.fullmatch(path.name)]

    def choose(self, name: str | None = None) -> Snapshot:
        """The newest snapshot whose name begins so."""
        for snapshot in reversed(self.snapshots()):
            if snapshot.path.name.startswith(name or ""):
                return snapshot
        called = f" called {name}" if name else ""
        raise RefusedError("no_snapshot", f"There is no snapshot{called} in {self.path}.")

    def copy_of(self, sha256: str) -> Path:
        return self.path / "files" / sha256[:2] / sha256

    @property
    def drafts(self) -> Path:
        return self.path / "snapshots" / "unfinished"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the folder if need be, keep other writers out, and leave no draft behind."""
        if not (self.path / MARK).exists():
            if any((self.path / name).exists() for name in ("files", "snapshots")):
                raise RefusedError(
                    "not_a_backup", f"{self.path} holds something else. Choose another folder."
                )
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self.path / MARK, b"Written by `triagem backup`. Read by `triagem restore`.\n")
        with self.locked():
            shutil.rmtree(self.drafts, ignore_errors=True)
            for folder in (self.path / "files", self.drafts.parent, self.drafts):
                folder.mkdir(mode=0o700, exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.drafts, ignore_errors=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            held = FileLock(self.path / "lock", mode=0o600).acquire(timeout=0)
        except Timeout as error:
            raise ConflictError("busy", f"Another backup or restore is using {self.path}.") from error
        with held:
            yield

    def publish(self, draft: Path) -> Snapshot:
        """One rename, after all that it needs is on the disk."""
        sums = "".join(f"{digest_of(part)}  {part.name}\n" for part in sorted(draft.iterdir()))
        write_private(draft / CHECKSUMS, sums.encode())
        for folder in (*(self.path / "files").glob("??"), self.path / "files", self.path, draft):
            sync_folder(folder)
        path = draft.rename(self.drafts.parent / draft.name)
        sync_folder(path.parent)
        return Snapshot(path)

    def remove(self, snapshot: Snapshot) -> None:
        shutil.rmtree(snapshot.path.rename(self.drafts / snapshot.path.name))


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_private(path: Path, data: bytes) -> None:
    with private_file(path) as file:
        file.write(data)


def write_lines(path: Path, values: Iterable[Any]) -> int:
    count = 0
    with private_file(path) as file, gzip.open(file, "wb", compresslevel=3) as packed:
        for value in values:
            packed.write(json.dumps(value, separators=(",", ":")).encode() + b"\n")
            count += 1
    return count


def digest_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def table_part(table: str) -> str:
    return f"table-{table}.jsonl.gz"
