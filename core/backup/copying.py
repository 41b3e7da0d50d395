"""Bringing the stored files that a database needs into a backup folder."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from django.apps.registry import Apps
from django.core.files.storage import default_storage

from core.backup.folder import FILE_LIST, DamagedError, Folder


class Need(NamedTuple):
    """A stored file that a row cannot do without. A name never gets other content."""

    name: str
    owner: str  # The row.
    sha256: str = ""  # Where the row knows it.
    arriving: bool = False  # The row is saved first, so the file may not be there yet.


Needs = Callable[[Apps], Iterable[Need]]


class Copier:
    """Copies into a backup folder the stored files that it lacks.

    It lists them in a temporary database, so that memory does not grow with the archive.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.copied = self.copied_bytes = 0
        self.lists = sqlite3.connect("", isolation_level=None)
        self.lists.executescript(
            "CREATE TABLE needed (name PRIMARY KEY, owner, sha256, arriving);"
            "CREATE TABLE held (name PRIMARY KEY, sha256, size);"
            "CREATE TABLE absent (name, owner, PRIMARY KEY (name, owner));"
        )
        for snapshot in folder.snapshots()[-1:]:
            with suppress(DamagedError):
                self.lists.executemany("INSERT INTO held VALUES (?, ?, ?)", snapshot.lines(FILE_LIST))

    def close(self) -> None:
        self.lists.close()

    def want(self, needs: Iterable[Need]) -> None:
        self.lists.execute("DELETE FROM needed")
        self.lists.executemany("INSERT OR IGNORE INTO needed VALUES (?, ?, ?, ?)", needs)

    def copy(self) -> bool:
        """Copy the needed files that the folder lacks. Return False if one is absent for the first time.

        Its row may have been deleted just now, so the caller lists the needs again. If the same row still
        needs the file then, it is really lost.
        """
        settled = True
        for need in map(Need._make, self.lists.execute("SELECT * FROM needed")):
            if self._is_held(need):
                continue
            self.lists.execute("DELETE FROM held WHERE name = ?", [need.name])
            if copy := self._fetch(need.name):
                self.lists.execute("INSERT INTO held VALUES (?, ?, ?)", [need.name, *copy])
            elif not need.arriving:
                noted = self.lists.execute("INSERT OR IGNORE INTO absent VALUES (?, ?)", need[:2])
                settled = settled and not noted.rowcount
        return settled

    def files(self) -> Iterator[tuple[str, str, int]]:
        return self.lists.execute("SELECT held.* FROM needed JOIN held USING (name) ORDER BY name")

    def faults(self) -> dict[str, list[str]]:
        query = "SELECT name FROM needed n LEFT JOIN held h USING (name) WHERE {} ORDER BY name"
        tests = {"missing": "h.sha256 IS NULL AND NOT arriving", "changed": "n.sha256 NOT IN ('', h.sha256)"}
        return {fault: [row[0] for row in self.lists.execute(query.format(t))] for fault, t in tests.items()}

    def _is_held(self, need: Need) -> bool:
        held = self.lists.execute("SELECT sha256, size FROM held WHERE name = ?", [need.name]).fetchone()
        if held is None or need.sha256 not in ("", held[0]):
            # A run that was cut short, or an earlier snapshot, may have brought it.
            if not need.sha256 or not (copy := self.folder.copy_of(need.sha256)).is_file():
                return False
            held = need.sha256, copy.stat().st_size
            self.lists.execute("INSERT OR REPLACE INTO held VALUES (?, ?, ?)", [need.name, *held])
        copy = self.folder.copy_of(held[0])
        return copy.is_file() and copy.stat().st_size == held[1]

    def _fetch(self, name: str) -> tuple[str, int] | None:
        try:
            with default_storage.open(name) as source:
                sha256, size = self.folder.add_copy(source)
        except Exception as error:
            # An object storage has errors of its own for a file that goes while it is being read.
            if isinstance(error, FileNotFoundError) or not default_storage.exists(name):
                return None
            raise
        self.copied, self.copied_bytes = self.copied + 1, self.copied_bytes + size
        return sha256, size


def drop_unneeded(folder: Folder) -> int:
    """Delete the copies that no snapshot lists. Raises DamagedError first if a list cannot be read."""
    dropped = 0
    with closing(sqlite3.connect("")) as lists:
        lists.execute("CREATE TABLE kept (name PRIMARY KEY)")
        for snapshot in folder.snapshots():
            listed = ([folder.copy_of(sha256).name] for _, sha256, _ in snapshot.lines(FILE_LIST))
            lists.executemany("INSERT OR IGNORE INTO kept VALUES (?)", listed)
        for shelf in (folder.path / "files").glob("??"):
            for copy in shelf.iterdir():
                if not lists.execute("SELECT 1 FROM kept WHERE name = ?", [copy.name]).fetchone():
                    copy.unlink()
                    dropped += 1
    return dropped
