"""The chance that the best class is the right one, given that the template may be one never seen."""

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.neighbourhood import Evidence

# A logistic model, fitted by benchmarks/fit_confidence.py. Every doubt can only lower the confidence.
INTERCEPT = 5.9
WEIGHTS = np.concatenate(
    [
        [3.5, 1.7, 0.7, 2.8, 1.7, 0.3],
        [1.8, 0.7, 0.8, 0.0, 0.3, 0.2],
        [3.3, 1.1, 0.7, 0.2, 0.8, 0.0],
        [1.6, 3.9],
    ]
)


def doubts(evidence: Evidence) -> NDArray[np.float64]:
    """Three for each channel, then two against the second best class.

    A loss weighs more as examples accumulate, since a single one cannot show which of its features are fixed.
    Square roots make the first lost features count most.
    """
    youth = 1 / evidence.examples
    lost = np.sqrt(evidence.lost)
    whole = [evidence.lost_against_rival, evidence.rivalry**2]
    return np.concatenate([lost * (1 - youth), lost * youth, np.sqrt(evidence.excess), whole])


def confidence(evidence: Evidence) -> float:
    return float(1 / (1 + np.exp(doubts(evidence) @ WEIGHTS - INTERCEPT)))
