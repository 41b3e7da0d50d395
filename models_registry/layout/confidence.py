"""The chance that the best class is the right one, given that the template may be one never seen.

It is the product of two logistic models, so that a familiar logo cannot make up for another layout, nor a
familiar layout for another issuer. Every doubt can only lower it. benchmarks/fit_confidence.py fits them.
"""

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.features import Channel
from models_registry.layout.neighbourhood import Evidence

LAYOUT_INTERCEPT, ISSUER_INTERCEPT = 8.3, 7.2
LAYOUT_WEIGHTS = [0.5, 1.3, 1.6, 0.0, 0.0, 4.2, 2.0, 2.7, 3.8, 3.0, 2.8, 4.2, 3.6, 0.0, 0.1]
ISSUER_WEIGHTS = [2.0, 1.2, 0.7, 0.7, 0.6, 1.5, 4.7, 1.7, 1.5, 0.0, 1.1, 0.7]
WEIGHTS = np.array([*LAYOUT_WEIGHTS, *ISSUER_WEIGHTS])
LAYOUT_DOUBTS = len(LAYOUT_WEIGHTS)

_BODY = [Channel.WORDING, Channel.PLACES, Channel.TYPE]
_HEAD = [Channel.LETTERHEAD, Channel.TITLE]


def doubts(evidence: Evidence) -> NDArray[np.float64]:
    """Those about the layout, then those about the issuer and title.

    A loss weighs more as examples accumulate, since a single one cannot show which of its features are fixed.
    Square roots and halvings make the first losses count most.
    """
    youth, changes = 1 / evidence.examples, evidence.changes
    lost, excess = np.sqrt(evidence.lost_firmly), np.sqrt(evidence.excess)
    layout = [
        *lost[_BODY] * (1 - youth),
        *excess[_BODY],
        np.sqrt(evidence.lost_from_family[Channel.PLACES]),
        np.sqrt(changes.lines) * (1 - youth),
        changes.family_lines,
        changes.moved,
        changes.resized,
        changes.labels,
        1 - 0.5**changes.preprinted,
        changes.later**2,
        not evidence.siblings,
    ]
    issuer = [
        *lost[_HEAD] * (1 - youth),
        *lost[_HEAD] * youth,
        *excess[_HEAD],
        (1 - 0.5**changes.heading) * (1 - youth),
        1 - 0.5**changes.leading,
        changes.overwritten,
        0.5**changes.own_leading,
        not changes.own_logo,
        1 / np.sqrt(1 + evidence.telling),
    ]
    return np.array([*layout, *issuer], np.float64)


def confidence(evidence: Evidence) -> float:
    layout, issuer = np.split(doubts(evidence) * WEIGHTS, [LAYOUT_DOUBTS])
    odds_against = np.exp([layout.sum() - LAYOUT_INTERCEPT, issuer.sum() - ISSUER_INTERCEPT])
    return float(1 / np.prod(1 + odds_against))
