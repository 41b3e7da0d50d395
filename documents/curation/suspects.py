"""Finding examples that are probably in the wrong class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from models_registry.layout.match import Candidate, Caution, Fingerprint, Verdict
from models_registry.layout.methods import PROFILE, MemoryBase

Examples = Mapping[int, tuple[int, Fingerprint]]
"""Each example's label and its fingerprint by the default matcher."""


@dataclass(frozen=True)
class Suspect:
    example: int
    nearest: Candidate
    confidence: float | None  # None for a conflict: the two have the same features.


def find_conflicts(examples: Examples) -> list[Suspect]:
    """Find the examples that have the same features as others, but not their commonest class."""
    twins = defaultdict(list)
    for example, (_, fingerprint) in examples.items():
        twins[fingerprint.signature.tobytes()].append(example)
    conflicts = []
    for group in twins.values():
        usual = Counter(examples[example][0] for example in group).most_common(1)[0][0]
        twin = Candidate(usual, next(e for e in group if examples[e][0] == usual), 1.0)
        conflicts += [Suspect(example, twin, None) for example in group if examples[example][0] != usual]
    return conflicts


def find_suspects(examples: Examples, report: Callable[[float], None] = lambda _share: None) -> list[Suspect]:
    """Find likely mislabels: conflicts, then examples that the others would accept into another class."""
    base = MemoryBase(PROFILE, ((example, *entry) for example, entry in examples.items()))
    sizes = Counter(label for label, _ in examples.values())
    conflicts = find_conflicts(examples)
    disputed = {examples[conflict.example][1].signature.tobytes() for conflict in conflicts}

    def leave_out(example: int) -> Suspect | None:
        label, fingerprint = examples[example]
        del base.details[example]  # The matcher passes over an example that has no detail.
        found = base.match(fingerprint, Caution.BOLD)
        base.details[example] = fingerprint.detail
        if found.verdict is Verdict.MATCHED and found.candidates[0].label != label:
            return Suspect(example, found.candidates[0], found.confidence)
        return None

    doubted = []
    for done, (example, (label, fingerprint)) in enumerate(examples.items()):
        report(done / len(examples))
        # Left out, a class's only example could never be given its own class.
        alone = sizes[label] == 1
        if not alone and fingerprint.signature.tobytes() not in disputed and (suspect := leave_out(example)):
            doubted.append(suspect)

    # A mislabel draws its rightful neighbours after it, so each is judged again without the surer ones.
    mislabels = []
    for first in sorted(doubted, key=lambda suspect: -(suspect.confidence or 0)):
        if suspect := leave_out(first.example):
            mislabels.append(suspect)
            del base.details[first.example]
    return conflicts + mislabels
