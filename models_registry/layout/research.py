"""Studies of labelled summaries: cross-validation, and the tables of method A's paper."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from core.redacted import Summary
from models_registry.layout.evaluation.contenders import matcher_contender
from models_registry.layout.evaluation.measures import Accuracy, measure_accuracy
from models_registry.layout.evaluation.splits import seventy_thirty
from models_registry.layout.match import Fingerprint
from models_registry.layout.methods import PROFILE, PUBLISHED, MemoryBase
from models_registry.layout.minhash import Hashes
from models_registry.layout.published import published_summary

SWEEP = (20, 25, 30, 40)
SEEDS = 5
NAIVE_BAYES = "naive_bayes"

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Selectivity:
    """One class's row of the hash selectivity table. A hash is a value at a place in the signature."""

    label: int
    documents: int
    common: int  # A
    most_shared: int  # B
    distinct: int  # C
    seen_elsewhere: int  # D

    @property
    def overlap(self) -> float:  # E
        return self.seen_elsewhere / self.distinct

    @property
    def tie(self) -> float:  # F
        return max(0, (self.most_shared - self.common) / self.distinct)

    @property
    def tie_break(self) -> float:  # G
        return self.overlap * self.tie


def hash_selectivity(signatures: Sequence[Hashes], labels: Sequence[int]) -> list[Selectivity]:
    table, classes = np.array(signatures), np.array(labels)
    hashes = {label: {h for row in table[classes == label] for h in enumerate(row)} for label in set(labels)}
    holders = Counter(value for values in hashes.values() for value in values)
    rows = []
    for label, values in sorted(hashes.items()):
        own, others = table[classes == label], table[classes != label]
        common = int((own == own[0]).all(axis=0).sum())
        most_shared = max(int((others == row).sum(axis=1).max(initial=0)) for row in own)
        elsewhere = sum(holders[value] > 1 for value in values)
        rows.append(Selectivity(label, len(own), common, most_shared, len(values), elsewhere))
    return rows


def compare_methods(
    summaries: Sequence[Summary], labels: Sequence[int], progress: Progress
) -> list[tuple[str, int | None, Accuracy]]:
    """Method A with each number of hashes, the default matcher and naive Bayes, on the same 70/30 splits."""
    from models_registry.layout.evaluation.peers import make_peers  # scikit-learn takes seconds to load.

    names = sorted(set(labels))
    numbers = np.searchsorted(names, labels).tolist()
    splits = [seventy_thirty(numbers, seed) for seed in range(SEEDS)]
    methods = [*((PUBLISHED, hashes) for hashes in SWEEP), (PROFILE, None), (NAIVE_BAYES, None)]
    figures = []
    for done, (method, hashes) in enumerate(methods):
        progress(done / len(methods))
        if method == NAIVE_BAYES:
            contender = make_peers([published_summary(summary) for summary in summaries], numbers)[method]
        else:
            fingerprints = list(map(MemoryBase(method, hashes=hashes).fingerprint, summaries))
            contender = matcher_contender(method, fingerprints, numbers, hashes)
        if accuracy := measure_accuracy(contender, splits, numbers, list(map(str, names))):
            figures.append((method, hashes, accuracy))
    return figures


def cross_validate(
    fingerprints: Sequence[Fingerprint],
    labels: Sequence[int],
    method: str,
    hashes: int | None,
    folds: int,
    progress: Progress,
) -> dict[int, int | None]:
    """The class suggested for each position while its fold was left out; None if it was unknown.

    The only example of a class is never tested, but stays in every base, where it can still mislead.
    """
    testable = [number for members in _shuffled(labels) if len(members) > 1 for number in members]
    suggested: dict[int, int | None] = {}
    for fold in range(folds):
        tested = set(testable[fold::folds])  # Dealt class by class, so each is spread over the folds.
        kept = ((n, label, fingerprints[n]) for n, label in enumerate(labels) if n not in tested)
        base = MemoryBase(method, kept, hashes)
        for number in sorted(tested):
            found = base.match(fingerprints[number])
            known = found.candidates and found.verdict.status != "unknown"
            suggested[number] = found.candidates[0].label if known else None
            progress(len(suggested) / len(testable))
    return suggested


def stratified_sample(labels: Sequence[int], most: int) -> list[int]:
    """About `most` positions, in proportion to the classes. A class keeps two, so that it can be tested."""
    share = most / max(len(labels), most)
    return sorted(n for members in _shuffled(labels) for n in members[: max(2, round(share * len(members)))])


def _shuffled(labels: Sequence[int]) -> list[list[int]]:
    classes, lots = defaultdict(list), random.Random(0)
    for number, label in enumerate(labels):
        classes[label].append(number)
    return [lots.sample(members, len(members)) for members in classes.values()]
