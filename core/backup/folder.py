"""A backup folder: its snapshots, and the files that they share."""

import gzip
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from core.backup.ciphers import PIECE, PLAIN, Cipher, DamagedError, Encryption
from core.backup.passphrases import VARIABLE
from core.errors import ConflictError, RefusedError
from core.storage import private_file, sync_folder

FORMAT = 1
MARK = "triagem-backup"
# In place of the mark, so that a release that cannot encrypt refuses to write into the folder.
KEY_FILE = "triagem-backup-key.json"
ENCRYPTION_KEYS = "encryption-key"
COPY = "file"  # The context of every stored file. Its digest, in a snapshot's list, says which it is.
MANIFEST, CHECKSUMS, SECRET, FILE_LIST = "manifest.json", "SHA256SUMS", "secret-key", "files.jsonl.gz"
NAME_FORMAT = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}Z")


@dataclass(frozen=True)
class Snapshot:
    path: Path
    cipher: Cipher = PLAIN

    @cached_property
    def manifest(self) -> dict[str, Any]:
        manifest = json.loads(self.read(MANIFEST))
        if manifest["format"] != FORMAT:
            message = f"Snapshot {self.path.name} is in the format of a later release of Triagem."
            raise RefusedError("newer_format", message)
        return manifest

    def checked(self, part: str) -> Path:
        """Give the path of one of the snapshot's files, or raise DamagedError if it was changed."""
        sums, path = self.path / CHECKSUMS, self.path / part
        if not sums.is_file():
            raise DamagedError(sums)
        if f"{digest_of(path)}  {part}".encode() not in sums.read_bytes().splitlines():
            raise DamagedError(path)
        if self.cipher.encrypts:  # Anyone can write new checksums.
            with self.cipher.reader(path, _context_of(path)) as file:
                while file.read(PIECE):
                    pass
        return path

    def open(self, part: str) -> IO[bytes]:
        return self.cipher.reader(self.checked(part), _context_of(self.path / part))

    def read(self, part: str) -> bytes:
        with self.open(part) as file:
            return file.read()

    def lines(self, part: str) -> Iterator[Any]:
        with self.open(part) as packed, gzip.open(packed) as file:
            yield from map(json.loads, file)


@dataclass(frozen=True)
class Folder:
    path: Path
    cipher: Cipher = PLAIN

    @classmethod
    def opened(cls, path: Path, passphrase: str | None) -> "Folder":
        """Unlock a folder with its passphrase, or prepare a new one.

        An unencrypted folder refuses a passphrase, since someone may have put it in place of an encrypted
        one.
        """
        folder = cls(path)
        if passphrase is not None and folder.is_encrypted:
            folder = cls(path, Encryption.unlocked(path / KEY_FILE, passphrase))
        elif passphrase is not None:
            folder = cls(path, Encryption.new(passphrase))
        folder._refuse_other_cipher()
        return folder

    @property
    def is_encrypted(self) -> bool:
        return (self.path / KEY_FILE).exists()

    def snapshots(self) -> list[Snapshot]:
        """List the finished snapshots, oldest first."""
        paths = sorted((self.path / "snapshots").glob("*"))
        return [Snapshot(path, self.cipher) for path in paths if _NAME.fullmatch(path.name)]

    def choose(self, name: str | None = None) -> Snapshot:
        """Find the newest snapshot, or the newest whose name begins with `name`."""
        for snapshot in reversed(self.snapshots()):
            if snapshot.path.name.startswith(name or ""):
                return snapshot
        called = f" called {name}" if name else ""
        raise RefusedError("no_snapshot", f"There is no snapshot{called} in {self.path}.")

    def copy_of(self, sha256: str) -> Path:
        name = self.cipher.name_for(sha256)
        return self.path / "files" / name[:2] / name

    def open_copy(self, sha256: str) -> IO[bytes]:
        try:
            return self.cipher.reader(self.copy_of(sha256), COPY)
        except FileNotFoundError as error:
            raise DamagedError(self.copy_of(sha256)) from error

    def add_copy(self, source: IO[bytes]) -> tuple[str, int]:
        """Store a file, and give its SHA-256 and the size of the copy. Call while `writing`."""
        draft, digest = self.drafts / "file", hashlib.sha256()
        with private_file(draft) as file, self.cipher.writer(file, COPY) as target:
            while piece := source.read(PIECE):
                digest.update(piece)
                target.write(piece)
        copy = self.copy_of(digest.hexdigest())
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        return digest.hexdigest(), draft.replace(copy).stat().st_size

    @property
    def drafts(self) -> Path:
        return self.path / "snapshots" / "unfinished"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the folder if need be, keep other writers out, and leave no draft behind."""
        if not self._is_marked() and any((self.path / name).exists() for name in ("files", "snapshots")):
            raise RefusedError("not_a_backup", f"{self.path} holds something else. Choose another folder.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.locked():
            self._refuse_other_cipher()
            if not self._is_marked():
                self._mark()
            with self.drafting():
                yield

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """Provide an empty folder for drafts, which `remove` needs too. Call while `locked`."""
        shutil.rmtree(self.drafts, ignore_errors=True)
        for folder in (self.path / "files", self.drafts.parent, self.drafts):
            folder.mkdir(mode=0o700, exist_ok=True)
        try:
            yield
        finally:
            shutil.rmtree(self.drafts, ignore_errors=True)

    def reading(self) -> AbstractContextManager[None]:
        """Lock the folder against pruning. One that is mounted read-only needs no lock."""
        return self.locked() if os.access(self.path, os.W_OK) else nullcontext()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            held = FileLock(self.path / "lock", mode=0o600).acquire(timeout=0)
        except Timeout as error:
            raise ConflictError("busy", f"Another backup or restore is using {self.path}.") from error
        with held:
            yield

    def publish(self, draft: Path) -> Snapshot:
        """Turn a draft into a snapshot, by one rename after all that it needs is on the disk."""
        sums = "".join(f"{digest_of(part)}  {part.name}\n" for part in sorted(draft.iterdir()))
        write_private(draft / CHECKSUMS, sums.encode())
        for folder in (*(self.path / "files").glob("??"), self.path / "files", self.path, draft):
            sync_folder(folder)
        path = draft.rename(self.drafts.parent / draft.name)
        sync_folder(path.parent)
        return Snapshot(path, self.cipher)

    def remove(self, snapshot: Snapshot) -> None:
        shutil.rmtree(snapshot.path.rename(self.drafts / snapshot.path.name))

    def _is_marked(self) -> bool:
        return self.is_encrypted or (self.path / MARK).exists()

    def _mark(self) -> None:
        if isinstance(self.cipher, Encryption):
            write_private(draft := self.path / f"{KEY_FILE}.part", self.cipher.locked_key)
            draft.replace(self.path / KEY_FILE)
        else:
            write_private(self.path / MARK, b"Written by `triagem backup`. Read by `triagem restore`.\n")

    def _refuse_other_cipher(self) -> None:
        if not isinstance(self.cipher, Encryption):
            if self.is_encrypted:
                message = f"Give its passphrase with --ask-passphrase, --passphrase-file or {VARIABLE}."
                raise RefusedError("no_passphrase", f"{self.path} is encrypted. {message}")
        elif (self.path / MARK).exists():
            message = "Encrypted backups need a folder of their own. To use this one, add --no-passphrase."
            raise RefusedError("not_encrypted", f"{self.path} is not encrypted. {message}")
        elif self.is_encrypted and (self.path / KEY_FILE).read_bytes() != self.cipher.locked_key:
            raise ConflictError("busy", f"Another backup has just made {self.path}. Try again.")
        elif not self.is_encrypted and self.snapshots():
            raise DamagedError(self.path / KEY_FILE)


def write_private(path: Path, data: bytes, cipher: Cipher = PLAIN) -> None:
    with private_file(path) as file, cipher.writer(file, _context_of(path)) as target:
        target.write(data)


def write_lines(path: Path, values: Iterable[Any], cipher: Cipher = PLAIN) -> int:
    count = 0
    with (
        private_file(path) as file,
        cipher.writer(file, _context_of(path)) as target,
        gzip.open(target, "wb", compresslevel=3) as packed,
    ):
        for value in values:
            packed.write(json.dumps(value, separators=(",", ":")).encode() + b"\n")
            count += 1
    return count


def _context_of(part: Path) -> str:
    """Give the cipher's context for a snapshot's file, so that it cannot be renamed or moved to another."""
    return f"{part.parent.name}/{part.name}"


def digest_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None


def table_part(table: str) -> str:
    return f"table-{table}.jsonl.gz"
