"""Telling which of a class's examples are contradicted by a document that a person put in another class."""

import numpy as np

from models_registry.layout.minhash import Hashes

MOST_COMPARED = 200
ALIKE_FROM = 0.4  # Of two signatures' values.
USUAL = 0.85  # Between classmates, where a class has one example and cannot show it.
# Shares of equal values are estimates, so margins are in units of 1 / √hashes, which bounds their noise.
FAR, NOISE = 2.4, 1.0


def contradicted(
    document: Hashes, examples: Hashes, culprit: int | None = None, *, was_member: bool = False
) -> list[int]:
    """The rows of `examples` that seem to belong with the document, the nearest first.

    They are those far more like it than like the rest of their class. The `culprit`, by which the document
    was accepted, is always among them. If it was accepted into the class or confirmed in it, and is typical
    of it, the whole class is in doubt.
    """
    unit = 1 / np.sqrt(len(document))
    to_document = (examples == document).mean(axis=1)
    rows = np.argsort(-to_document, kind="stable")[:MOST_COMPARED]
    near, mutual = to_document[rows], (examples[rows, None] == examples[rows]).mean(axis=2)
    alike = min(int((near >= ALIKE_FROM).sum()), len(rows) - 1)
    gaps = [near[count - 1] - mutual[:count, count:].max() for count in range(1, alike + 1)]
    usual = np.median(mutual[0, 1:]) if len(rows) > 1 else USUAL
    found = []
    if gaps and max(gaps) >= FAR * unit:
        found = rows[: np.argmax(gaps) + 1].tolist()
    elif (was_member or culprit is not None) and near[0] >= max(usual - NOISE * unit, ALIKE_FROM):
        found = rows[near >= near[0] - FAR * unit].tolist()
    return found if culprit is None else list(dict.fromkeys([culprit, *found]))
