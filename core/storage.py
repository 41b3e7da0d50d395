"""Writing files so that a crash leaves none half written: the default storage, keys and backups."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from core.portable import WINDOWS, once_closed


class BucketError(OSError):
    """An S3 server's refusal. It is here so that catching it needs no S3 library."""

    def __init__(self, code: str, name: str) -> None:
        super().__init__(errno.EIO, f"The S3 server answered {code}", name)
        self.code = code


class AtomicFileSystemStorage(FileSystemStorage):
    """Stores files in a folder. One appears whole and on disk or not at all; saving again replaces it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def delete(self, name: str) -> None:
        once_closed(partial(super().delete, name))

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        try:
            descriptor, draft = _draft_in(target.parent)
        except FileNotFoundError:  # An erasure has just removed the empty folder.
            descriptor, draft = _draft_in(target.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())
            once_closed(lambda: Path(draft).replace(target))
            with suppress(FileNotFoundError):  # An erasure has already taken the file and its folder.
                sync_folder(target.parent)
        finally:
            Path(draft).unlink(missing_ok=True)
        return name


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that only its owner can read. It is on the disk when the block ends."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    """Put the folder's list of names on the disk. Windows cannot open a folder for that."""
    if WINDOWS:
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _draft_in(folder: Path) -> tuple[int, str]:
    new = list(takewhile(lambda one: not one.is_dir(), (folder, *folder.parents)))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for one in new:  # Or a power cut could lose its name.
        sync_folder(one.parent)
    return tempfile.mkstemp(dir=folder, suffix=".part")
