"""Finding the nearest signatures without scanning them all."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.minhash import Hashes

CLASSES_SCANNED = 32
MOST_UNINDEXED = 16


class _Members:
    """One class's examples."""

    def __init__(self, label: int, hashes: int) -> None:
        self.label = label
        self.examples: list[int] = []
        self.rows = np.empty((1, hashes), np.uint32)

    @property
    def signatures(self) -> Hashes:
        return self.rows[: len(self.examples)]

    def add(self, example: int, signature: Hashes) -> None:
        if len(self.examples) == len(self.rows):
            self.rows = np.concatenate([self.rows, np.empty_like(self.rows[: len(self.rows) // 4 + 1])])
        self.rows[len(self.examples)] = signature
        self.examples.append(example)


class SignatureIndex:
    """An inverted index from each signature value to the classes that have it.

    The number of a query's values that occur anywhere in a class is an upper bound on what any of its
    examples shares. Classes are scanned in the order of that bound, until none can enter the answer.
    """

    def __init__(self, hashes: int) -> None:
        self.hashes = hashes
        self.classes: list[_Members] = []
        self.numbers: dict[int, int] = {}
        # Sorted `key << 32 | class number`. Classes that have grown since it was sorted are in `recent`.
        self.postings = np.empty(0, np.uint64)
        self.recent: dict[int, int] = defaultdict(int)
        self.salt = np.arange(hashes, dtype=np.uint32) * np.uint32(0x9E3779B1)

    def add(self, example: int, label: int, signature: Hashes) -> None:
        number = self.numbers.setdefault(label, len(self.classes))
        if number == len(self.classes):
            self.classes.append(_Members(label, self.hashes))
        self.classes[number].add(example, signature)
        self.recent[number] += 1

    def nearest(
        self, signature: Hashes, classes: int, examples: int, *, scan_all: bool = False
    ) -> dict[int, list[int]]:
        """The nearest examples of each of the nearest classes, best first, by values in common."""
        bounds = np.full(len(self.classes), self.hashes) if scan_all else self._bounds(signature)
        order = np.argsort(-bounds, kind="stable")
        found: list[tuple[int, int, NDArray[np.intp]]] = []
        for number in (order if scan_all else order[: CLASSES_SCANNED + len(self.recent)]).tolist():
            if len(found) == classes and (-bounds[number], number) > found[-1][:2]:
                break
            shared = (self.classes[number].signatures == signature).sum(axis=1)
            found.append((-int(shared.max()), number, shared))
            found = sorted(found, key=lambda entry: entry[:2])[:classes]
        nearest = {}
        for _, number, shared in found:
            members = self.classes[number]
            # Among equals the newest comes first, so that an example is used as soon as it is enrolled.
            rows = shared.argsort(kind="stable")[::-1][:examples].tolist()
            nearest[members.label] = [members.examples[row] for row in rows]
        return nearest

    def _bounds(self, signature: Hashes) -> NDArray[np.intp]:
        if len(self.recent) > MOST_UNINDEXED:
            self._absorb_recent()
        keys = self._keys(signature)
        starts = np.searchsorted(self.postings, keys)
        ends = np.searchsorted(self.postings, keys | np.uint64(0xFFFFFFFF))
        lengths = ends - starts
        # The postings of all the ranges, one after another.
        hits = self.postings[np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())]
        bounds = np.bincount(hits.astype(np.uint32), minlength=len(self.classes))
        bounds[list(self.recent)] = self.hashes + 1  # Not yet indexed, so always scanned.
        return bounds

    def _absorb_recent(self) -> None:
        parts = [
            np.unique(self._keys(self.classes[number].signatures[-count:]) | np.uint64(number))
            for number, count in self.recent.items()
        ]
        merged = np.concatenate([self.postings, *parts])
        merged.sort(kind="stable" if len(self.postings) else None)  # A stable sort exploits the sorted run.
        self.postings = merged[np.append(True, merged[1:] != merged[:-1])]
        self.recent.clear()

    def _keys(self, signatures: Hashes) -> NDArray[np.uint64]:
        return (signatures ^ self.salt).astype(np.uint64) << np.uint64(32)
