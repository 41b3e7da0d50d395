"""Removing copies of erased files from uploaded ZIPs and from watched folders."""

import hashlib
import logging
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage

from documents.inflow.jobs import State, stop_unpacking, zip_options, zip_runs
from documents.inflow.manifests import is_manifest
from documents.inflow.watching import RECEIVED, REFUSED
from documents.models import Leftover, WatchedFolder
from documents.reading.archives import MOST_LEVELS, Address, ZipError, entry_path, is_zip_name, open_inner
from documents.runs import UNFINISHED

logger = logging.getLogger(__name__)

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, ZipError)


class Sought:
    """Recognises copies of erased files by their SHA-256. Only a file of one of their sizes is read."""

    def __init__(self, leftovers: Iterable[Leftover]) -> None:
        self.digests = {leftover.sha256: leftover.size for leftover in leftovers}
        self.sizes = set(self.digests.values())

    def is_file(self, path: Path) -> bool:
        if path.stat().st_size not in self.sizes:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() in self.digests

    def entries_in(self, source: Path | IO[bytes]) -> set[Address]:
        """Find the erased files in a ZIP and the ZIPs inside it. An unreadable entry was never taken."""
        with suppress(*_UNREADABLE), zipfile.ZipFile(source) as archive:
            return self._addresses(archive, MOST_LEVELS)
        return set()

    def _addresses(self, archive: zipfile.ZipFile, levels: int) -> set[Address]:
        found: set[Address] = set()
        for place, info in enumerate(archive.infolist()):
            with suppress(*_UNREADABLE):
                if info.file_size in self.sizes:
                    with archive.open(info) as entry:
                        if hashlib.sha256(entry.read(info.file_size)).hexdigest() in self.digests:
                            found.add((place,))
                            continue
                if levels > 1 and is_zip_name(info.filename) and info.file_size <= settings.MAX_ZIP_BYTES:
                    found |= {
                        (place, *inner) for inner in self._addresses(open_inner(archive, info), levels - 1)
                    }
        return found


def clear_stored_zips(sought: Sought) -> None:
    """Delete the waiting ZIPs that hold an erased file. One that is being unpacked deletes itself."""
    for run in zip_runs().filter(state=State.WAITING):
        with suppress(FileNotFoundError):
            with default_storage.open(zip_options(run)["stored"]) as file:
                holds_them = sought.entries_in(file)
            if holds_them:
                stop_unpacking(run)
                run.delete()
    # A kill can leave the file of a run that has ended. A run is saved before its file, so list first.
    with suppress(FileNotFoundError):
        names = {f"zips/{name}" for name in default_storage.listdir("zips")[1] if "." not in name}
        unfinished = zip_runs().filter(state__in=UNFINISHED)
        for name in names - set(unfinished.values_list("options__stored", flat=True)):
            default_storage.delete(name)


def clear_watched_folders(sought: Sought) -> None:
    for folder in {settings.WATCH_DIR, *WatchedFolder.objects.values_list("path", flat=True)} - {""}:
        if not (top := Path(folder).expanduser()).is_dir():
            logger.warning("The watched folder %s cannot be reached, and may keep erased documents", top)
        for aside in (top / RECEIVED, top / REFUSED):
            if not aside.is_symlink():
                _clear_folder(aside, sought)


def _clear_folder(aside: Path, sought: Sought) -> None:
    for path in [Path(root, name) for root, _folders, names in os.walk(aside) for name in names]:
        if path.is_symlink() or not path.is_file():
            continue
        if sought.is_file(path):
            _remove(path, aside)
        elif is_zip_name(path.name) and (places := sought.entries_in(path)):
            _repack(path, places, aside)


def _repack(path: Path, dropped: set[Address], aside: Path) -> None:
    draft = path.with_name(".repacking")
    try:
        with zipfile.ZipFile(path) as old, draft.open("wb") as target:
            kept = _copy_without(old, target, dropped, manifests=aside.name != RECEIVED)
        if kept:
            shutil.copymode(path, draft)
            draft.replace(path)
    except _UNREADABLE:  # Its other files may exist nowhere else.
        logger.warning("A ZIP in %s holds an erased document and cannot be repacked without it", aside)
        return
    finally:
        draft.unlink(missing_ok=True)
    if not kept:
        _remove(path, aside)


def _copy_without(old: zipfile.ZipFile, file: IO[bytes], dropped: set[Address], *, manifests: bool) -> bool:
    """Copy a ZIP without the dropped entries. False if nothing is left.

    Without `manifests`, those go too: they name the document, and have served once all files were received.
    """
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new, tempfile.TemporaryFile() as inner:
        for place, info in enumerate(old.infolist()):
            if (place,) in dropped or info.is_dir() or (is_manifest(info.filename) and not manifests):
                continue
            if below := {address[1:] for address in dropped if address[0] == place}:
                inner.seek(0)
                inner.truncate()
                if not _copy_without(open_inner(old, info), inner, below, manifests=manifests):
                    continue
                inner.seek(0)
            with (
                nullcontext(inner) if below else old.open(info) as source,
                new.open(entry_path(info) or info.filename, "w", force_zip64=True) as target,
            ):
                shutil.copyfileobj(source, target)
        return bool(new.infolist())


def _remove(path: Path, aside: Path) -> None:
    """Delete a file, its note, and the folders that it leaves empty, which may bear a person's name."""
    path.with_name(f"{path.name}.reason.txt").unlink(missing_ok=True)
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.relative_to(aside).parents[:-1]:
            (aside / folder).rmdir()
