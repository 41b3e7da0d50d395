"""Which documents are enrolled and which are tested. A document is its position in `labels`."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

ENROLLED_SHARE = 0.7
WITHHELD_SHARE = 0.2


@dataclass(frozen=True)
class Split:
    enrolled: list[int]
    tested: list[int]
    withheld: list[int]
    """Every document of the classes that have no example."""


def seventy_thirty(labels: Sequence[int], seed: int) -> Split:
    return _split(labels, seed, _most)


def one_example(labels: Sequence[int], seed: int) -> Split:
    return _split(labels, seed, lambda _size: 1)


def with_unknowns(labels: Sequence[int], seed: int) -> Split:
    return _split(labels, seed, _most, withhold=max(1, round(WITHHELD_SHARE * len(set(labels)))))


def _most(size: int) -> int:
    return max(1, round(ENROLLED_SHARE * size))


def _split(labels: Sequence[int], seed: int, enrol: Callable[[int], int], withhold: int = 0) -> Split:
    lots, split = random.Random(seed), Split([], [], [])
    classes: dict[int, list[int]] = {}
    for number, label in enumerate(labels):
        classes.setdefault(label, []).append(number)
    unknown = lots.sample(list(classes), withhold)
    for label, members in classes.items():
        lots.shuffle(members)
        if label in unknown:
            split.withheld.extend(members)
        else:
            count = enrol(len(members))
            split.enrolled.extend(members[:count])
            split.tested.extend(members[count:])
    lots.shuffle(split.enrolled)  # Otherwise the order of the folders would settle ties.
    return split
