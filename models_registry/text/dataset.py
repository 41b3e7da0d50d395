"""Whether there is enough to learn from, and which texts to keep for validation."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

MIN_TEXTS = 20
MIN_LABELS = 2
# A model's file lists its terms and outlives erasures, so it gets none that is one document's own.
MIN_TEXTS_OF_A_TERM = 2


class TooLittleDataError(ValueError):
    """Too few texts or labels to train. It carries the counts, so that a page can explain them."""

    def __init__(self, texts: int, labels: int) -> None:
        super().__init__(texts, labels)
        self.texts = texts
        self.labels = labels

    def __str__(self) -> str:
        return (
            f"Training needs {MIN_TEXTS} texts and {MIN_LABELS} labels, one of them with two texts or more. "
            f"Texts: {self.texts}; labels: {self.labels}."
        )


def check_enough(labels: Sequence[int]) -> None:
    """Raise TooLittleDataError unless texts with these labels, one each, can train a model."""
    if len(labels) < MIN_TEXTS or not MIN_LABELS <= len(set(labels)) < len(labels):
        raise TooLittleDataError(len(labels), len(set(labels)))


def split_validation(targets: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Split the texts' positions into those to learn from and those to validate on.

    Every label keeps a text to learn from.
    """
    wanted = min(len(targets) // 5, max(300, len(targets) // 10))
    order = np.random.default_rng(seed).permutation(len(targets))
    # A text's place within its label, from 0 to 1: taking the highest gives each label its share.
    sizes, seen = Counter(targets.tolist()), Counter[int]()
    places = np.zeros(len(targets))
    for at in order:
        label = int(targets[at])
        places[at] = (seen[label] + 0.5) / sizes[label] if seen[label] else 0
        seen[label] += 1
    held = min(wanted, np.count_nonzero(places))
    ranked = order[np.argsort(-places[order], kind="stable")]
    return np.sort(ranked[held:]), np.sort(ranked[:held])
