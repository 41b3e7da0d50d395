"""Which documents are alike enough to be asked about together."""

import uuid
from collections.abc import Mapping

from models_registry.layout.match import Caution, Fingerprint, Verdict
from models_registry.layout.methods import MemoryBase

LEADERS = 5


class Groups:
    """Matches documents to groups. Each group's first members stand for it, as examples do for a class."""

    def __init__(self) -> None:
        self.base = MemoryBase()
        self.labels: dict[uuid.UUID, int] = {}
        self.keys: list[uuid.UUID] = []
        self.leaders: dict[uuid.UUID, list[Fingerprint]] = {}

    def lacks_leaders(self, group: uuid.UUID) -> bool:
        return len(self.leaders.get(group, ())) < LEADERS

    def add(self, group: uuid.UUID, member: Fingerprint) -> None:
        if group not in self.labels:
            self.labels[group], self.leaders[group] = len(self.keys), []
            self.keys.append(group)
        if self.lacks_leaders(group):
            self.leaders[group].append(member)
            self.base.add(len(self.base.details), self.labels[group], member)

    def find(self, document: Fingerprint) -> uuid.UUID | None:
        """Find the group that the matcher would accept the document into, if groups were classes."""
        found = self.base.match(document)
        if found.verdict not in (Verdict.MATCHED, Verdict.CLOSE_CLASSES, Verdict.WEAK_MATCH):
            return None
        group = self.keys[found.candidates[0].label]
        if found.verdict is not Verdict.MATCHED:
            # Two groups of one template make each other look doubtful, and every later arrival would stay
            # alone. So the best group gets a second, stricter look without its rivals.
            alone = MemoryBase(examples=[(n, 0, leader) for n, leader in enumerate(self.leaders[group])])
            found = alone.match(document, Caution.STRICT)
        return group if found.verdict is Verdict.MATCHED else None


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    return float((one.signature == other.signature).mean())


def most_diverse(members: Mapping[uuid.UUID, Fingerprint], count: int) -> list[uuid.UUID]:
    """Choose up to `count` members that differ most from one another. Exact copies are never chosen."""
    nearest, chosen = dict.fromkeys(members, 0.0), list[uuid.UUID]()
    while nearest and len(chosen) < count:
        chosen.append(min(nearest, key=nearest.__getitem__))
        last = members[chosen[-1]]
        nearest = {
            key: alike
            for key, was in nearest.items()
            if (alike := max(was, likeness(members[key], last))) < 1
        }
    return chosen
