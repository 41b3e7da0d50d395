"""A folder whose files are taken in once they are fully written.

It is polled, because shares send no events. Nothing is remembered across a restart: a file that is still
there is taken again, and bytes that are already stored make no second document.
"""

import itertools
import logging
import os
import re
import stat
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from core.errors import RefusedError, UnavailableError
from core.portable import WINDOWS
from core.text import storable
from documents.inflow.folders import is_shown
from documents.inflow.manifests import Manifest, is_manifest, match_manifest, read_manifest
from documents.inflow.plans import NO_DETAILS, plan_files, receive_planned
from documents.inflow.zips import Zip, is_zip_name
from documents.intake import Details, check_size, receive_document
from documents.models import WatchedFolder
from documents.reading import HEAD_BYTES, Kind, Problem, is_taken
from documents.reading.kinds import is_other_image, kind_by_content
from documents.reasons import message_for

logger = logging.getLogger(__name__)

RECEIVED, REFUSED = "_received", "_refused"
QUIET_SECONDS = 5
QUIET_WITHOUT_END = 60
PATIENCE = 600  # Seconds for which a manifest waits for the next of its files.
TEMPORARY = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", ".lock", "~")

# In case a link or a pipe has taken the file's place. Windows lacks both flags; `_unchanged` notices there.
_READING = os.O_RDONLY if WINDOWS else os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_ENDS = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}
_BOUNDARY = re.compile(rb'(?i)boundary="?([^";\r\n]{1,70})')

Signature = tuple[int, ...]


class StillWrittenError(Exception):
    """The file is not whole yet, or waits for another that is not."""


class LooseManifest:
    """A manifest in the watched folder, which describes the files beside and below it as they come."""

    def __init__(self, manifest: Manifest, folder: Path, now: float) -> None:
        self.manifest, self.folder, self.used_at = manifest, folder, now
        self.known: set[Path] = set()
        self.taken: set[Path] = set()  # A later file of the same name is another document.
        self.waiting: dict[Path, Details] = {}
        self.problems = match_manifest(manifest, [])[1]

    def notice(self, present: Collection[Path]) -> None:
        """Match the rows to the files again, if any of these files is new."""
        if not self.known.issuperset(present):
            paths = sorted(self.known.union(present))
            names = [path.relative_to(self.folder).as_posix() for path in paths]
            described, self.problems = match_manifest(self.manifest, names)
            self.known = set(paths)
            self.waiting = {paths[at]: own for at, own in described.items() if paths[at] not in self.taken}

    def note_taken(self, path: Path, now: float) -> None:
        if self.waiting.pop(path, None):
            self.taken.add(path)
            self.used_at = now

    def is_spent(self, present: Collection[Path], now: float) -> bool:
        """Whether each row has had its file, or the rest are no longer expected."""
        if not self.waiting.keys().isdisjoint(present):
            return False
        return len(self.taken) >= len(self.manifest.rows) or now - self.used_at >= PATIENCE


@dataclass
class Sighting:
    """What is known of a watched file while its size and times stay the same."""

    signature: Signature
    since: float
    outcome: tuple[str, list[str]] | None = None  # Where it goes, and why; kept while it cannot be moved.
    reported: bool = False
    manifest: LooseManifest | None = None  # What it holds, if it is one.


def check_watchable(folder: Path) -> None:
    folder = folder.expanduser().resolve()
    if settings.DATA_DIR.is_relative_to(folder) or folder.is_relative_to(settings.DATA_DIR / "files"):
        raise RefusedError("own_data", _("The watched folder must not hold Triagem’s own data."))


class Watcher:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        check_watchable(folder)
        self.folder, self.clock = folder.expanduser(), clock
        self.seen: dict[Path, Sighting] = {}
        self.manifests: dict[Path, list[Path]] = {}  # By their folder.
        self.reachable = True

    def look(self) -> Counter[str]:
        """Take what is ready, and count the files by the folder that they were moved to."""
        moved: Counter[str] = Counter()
        earlier, self.seen = self.seen, {}
        for path, signature in self._files():
            known = earlier.get(path)
            same = known and known.signature == signature
            self.seen[path] = known if known and same else Sighting(signature, self.clock())
        self.manifests = {}
        for path in self.seen:
            if is_manifest(path.name):
                self.manifests.setdefault(path.parent, []).append(path)
        # Manifests come first, so that each is read before the files that it describes.
        for path, sighting in sorted(self.seen.items(), key=lambda pair: not is_manifest(pair[0].name)):
            if self.clock() - sighting.since < QUIET_SECONDS:
                continue
            try:
                sighting.outcome = sighting.outcome or self._take(path, sighting)
                self._move(path, sighting.signature, *sighting.outcome)
                moved[sighting.outcome[0]] += 1
            except StillWrittenError:
                continue
            except (OSError, UnavailableError) as error:
                if not sighting.reported:
                    cause = error.strerror if isinstance(error, OSError) else error.message
                    logger.warning("A watched file stays where it is, and will be tried again: %s", cause)
                sighting.reported = True
        return moved

    def _files(self) -> Iterator[tuple[Path, Signature]]:
        reachable = False
        for root, folders, names in os.walk(self.folder):
            reachable = True
            aside = (RECEIVED, REFUSED) if Path(root) == self.folder else ()
            folders[:] = sorted(name for name in folders if _is_final(name) and name not in aside)
            for path in (Path(root, name) for name in sorted(names) if _is_final(name)):
                try:
                    status = path.lstat()
                except OSError:
                    continue
                if stat.S_ISREG(status.st_mode):
                    yield path, _signature(status)
        if self.reachable and not reachable:
            logger.warning("The watched folder %s cannot be reached; waiting for it", self.folder)
        self.reachable = reachable

    def _take(self, path: Path, sighting: Sighting) -> tuple[str, list[str]]:
        with os.fdopen(os.open(path, _READING), "rb") as file:
            status = _unchanged(file, sighting.signature)
            if self.clock() - sighting.since < QUIET_WITHOUT_END and not _has_end(file, status.st_size):
                raise StillWrittenError
            take = self._take_manifest if is_manifest(path.name) else self._take_documents
            try:
                reasons = take(path, sighting, file)
            except UnavailableError:
                raise
            except RefusedError as refusal:
                reasons = [refusal.message]
        return REFUSED if reasons else RECEIVED, reasons

    def _take_documents(self, path: Path, sighting: Sighting, file: BinaryIO) -> list[str]:
        source, size = storable(path.relative_to(self.folder).as_posix())[-1024:], sighting.signature[0]
        manifest, reasons = self._manifest_for(path), []
        details = manifest.waiting.get(path, NO_DETAILS) if manifest else NO_DETAILS
        if is_zip_name(path.name):
            reasons = _take_zip(Zip(file, size), source, details)
        else:
            check_size(size)
            file.seek(0)
            data = file.read(size)
            _unchanged(file, sighting.signature)
            details = replace(details, source_path=source).with_process()
            receive_document(_document(ContentFile(data, path.name)), details, by=None)
        if manifest:
            manifest.note_taken(path, self.clock())
        return reasons

    def _take_manifest(self, path: Path, sighting: Sighting, file: BinaryIO) -> list[str]:
        """Read a manifest, and leave it in place until its files have come. Then return its unused rows."""
        if len(self.manifests[path.parent]) > 1:
            raise RefusedError("several_manifests", _("There is more than one manifest. Keep only one."))
        if sighting.manifest is None:
            sighting.manifest = LooseManifest(read_manifest(File(file, path.name)), path.parent, self.clock())
        present = {one for one in self.seen if self._nearest(one) == path and not is_manifest(one.name)}
        sighting.manifest.notice(present)
        if not sighting.manifest.is_spent(present, self.clock()):
            raise StillWrittenError
        return sighting.manifest.problems

    def _nearest(self, path: Path) -> Path | None:
        return next((self.manifests[folder][0] for folder in path.parents if folder in self.manifests), None)

    def _manifest_for(self, path: Path) -> LooseManifest | None:
        """Find the manifest above a file. Raises StillWrittenError until that has been read or refused."""
        if (nearest := self._nearest(path)) is None or self.seen[nearest].outcome:
            return None
        if (manifest := self.seen[nearest].manifest) is None:
            raise StillWrittenError
        return manifest

    def _move(self, path: Path, signature: Signature, aside: str, reasons: list[str]) -> None:
        if _signature(path.lstat()) != signature:
            raise StillWrittenError
        folder = self.folder.resolve() / aside / path.parent.relative_to(self.folder)
        if folder.resolve() != folder:
            raise OSError(0, f"{aside} holds a link")
        folder.mkdir(parents=True, exist_ok=True)
        stem = os.fsdecode(os.fsencode(path.stem)[:200])  # Leaves room for a number and ".reason.txt".
        for number in itertools.count(1):
            target = folder / (stem + (f" ({number})" if number > 1 else "") + path.suffix[:10])
            note = target.with_name(f"{target.name}.reason.txt")
            if not (os.path.lexists(target) or os.path.lexists(note)):
                break
        WatchedFolder.objects.get_or_create(path=storable(str(self.folder.resolve())))
        path.rename(target)
        if reasons:
            with note.open("x", encoding="utf-8") as file:
                file.writelines(f"{reason}\n" for reason in reasons)


def _take_zip(archive: Zip, source: str, defaults: Details) -> list[str]:
    plan = plan_files(archive.paths, manifest=archive.manifest(), defaults=defaults, inside=source)
    reasons = []
    for place, planned in enumerate(plan.files):
        planned["source_path"] = f"{source}/{planned['source_path']}"[-1024:]
        try:
            receive_planned(_document(archive.read(place)), planned, by=None)
        except UnavailableError:
            raise
        except RefusedError as refusal:
            reasons.append(f"{archive.paths[place]}: {refusal.message}")
    total = len(plan.files)
    summary = _("%(taken)d of %(total)d files were taken.") % {"taken": total - len(reasons), "total": total}
    reasons += plan.report["problems"]
    return [summary, *reasons] if reasons else []


def _document(file: ContentFile) -> ContentFile:
    if not is_taken(file.name or "", head := file.read(HEAD_BYTES)):
        problem = Problem.UNSUPPORTED_IMAGE if is_other_image(head) else Problem.NOT_A_PDF
        raise RefusedError("not_a_document", message_for(problem if head else Problem.EMPTY_FILE))
    return file


def _is_final(name: str) -> bool:
    return is_shown(name) and not name.lower().endswith(TEMPORARY)


def _signature(status: os.stat_result) -> Signature:
    # Some copiers set the size and the modification time first; they cannot set the change time.
    # Windows gives it differently for a name and for an open file, and locks a file that is being copied.
    return status.st_size, status.st_mtime_ns, 0 if WINDOWS else status.st_ctime_ns


def _unchanged(file: BinaryIO, signature: Signature) -> os.stat_result:
    if _signature(status := os.fstat(file.fileno())) != signature:
        raise StillWrittenError
    return status


def _has_end(file: BinaryIO, size: int) -> bool:
    """Whether a file ends as a whole one does: with its marker, its MIME boundary or its ZIP directory."""
    if (head := file.read(2**16)).startswith(b"PK"):
        return zipfile.is_zipfile(file)
    end = _ENDS.get(head[:2], b"%%EOF")
    if kind_by_content(head) is Kind.EML and (boundary := _BOUNDARY.search(head)):
        end = b"--%b--" % boundary[1]
    file.seek(max(0, size - 128))
    return file.read(128).rstrip().endswith(end)
