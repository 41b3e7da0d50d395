"""Telling which of a class's examples are contradicted by a document that a person put in another class."""

import numpy as np

from models_registry.layout.minhash import Hashes

MOST_COMPARED = 200
ALIKE_FROM = 0.4  # Of two signatures' values.
# Shares of equal values are estimates, so margins are in units of 1 / √hashes, which bounds their noise.
FAR, NOISE = 2.4, 1.0


def contradicted(document: Hashes, examples: Hashes, culprit: int | None = None) -> list[int]:
    """The rows of `examples` that seem to belong with the document, the nearest first.

    They are those far more like it than like the rest of their class. The `culprit`, by which the document
    was accepted, is always among them, and so is all of a class that the document is a typical member of.
    """
    unit = 1 / np.sqrt(len(document))
    to_document = (examples == document).mean(axis=1)
    rows = np.argsort(-to_document, kind="stable")[:MOST_COMPARED]
    near, mutual = to_document[rows], (examples[rows, None] == examples[rows]).mean(axis=2)
    alike = min(int((near >= ALIKE_FROM).sum()), len(rows) - 1)
    gaps = [near[count - 1] - mutual[:count, count:].max() for count in range(1, alike + 1)]
    found = []
    if gaps and max(gaps) >= FAR * unit:
        found = rows[: np.argmax(gaps) + 1].tolist()
    elif culprit is not None and len(rows) > 1 and near[0] >= np.median(mutual[0, 1:]) - NOISE * unit:
        found = rows[near >= near[0] - FAR * unit].tolist()
    return found if culprit is None else list(dict.fromkeys([culprit, *found]))
