"""When in doubt, prefer the longer period: the choice with the least expected cost."""

import numpy as np

# Any wrong label costs 1. These are added to it.
TOO_SHORT_COST = 6.0
# For each period that lies between the true one and a longer choice, so doubt does not leap to the longest.
SKIPPED_PERIOD_COST = 0.25


def choose(probabilities: np.ndarray, shorter: np.ndarray, cautious: bool) -> np.ndarray:
    """Choose a label for each row of probabilities: the likeliest or, if `cautious`, the least costly.

    `shorter[i, j]` says that label i is too short for a record whose true label is j.
    """
    likeliest = probabilities.argmax(axis=1)
    if not cautious:
        return likeliest
    shorter = np.asarray(shorter, bool)
    expected = probabilities @ _costs(shorter).T
    # Caution only ever lengthens: it never trades the likeliest label for one that is not longer.
    allowed = shorter[likeliest] | np.eye(len(shorter), dtype=bool)[likeliest]
    return np.where(allowed, expected, np.inf).argmin(axis=1)


def _costs(shorter: np.ndarray) -> np.ndarray:
    """The cost of choosing label i when the truth is j."""
    # Labels that compare alike with all others share a period, which counts once.
    _, periods = np.unique(np.hstack([shorter, shorter.T]), axis=0, return_index=True)
    between = shorter[:, periods].astype(float) @ shorter[periods].astype(float)
    return 1 - np.eye(len(shorter)) + TOO_SHORT_COST * shorter + SKIPPED_PERIOD_COST * between.T
