"""A manifest that lies in a watched folder, and describes the files beside and below it as they come."""

from collections.abc import Collection
from pathlib import Path

from documents.inflow.manifests import Manifest, match_manifest
from documents.intake import Details

PATIENCE = 600  # Seconds for which it waits for the next of its files.


class LooseManifest:
    """Tracks which of a watched manifest's rows have met their files."""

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
