"""Judging a scan, whose words may be misread and whose fonts and pictures say nothing."""

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.changes import is_other_edition
from models_registry.layout.features import Channel
from models_registry.layout.match import FEWEST_WORDS, Caution, Match, Verdict
from models_registry.layout.neighbourhood import Neighbourhood

# A logistic model of `ScanNeighbourhood.doubts`, fitted by benchmarks/scans.py.
INTERCEPT = 5.5
WEIGHTS = np.array([5.1, 1.9, 0.0, 1.4, 0.4, 1.5, 3.5, 0.0])
ACCEPT_FROM = {Caution.BOLD: 0.9, Caution.RELAXED: 0.95, Caution.BALANCED: 0.97, Caution.STRICT: np.inf}
UNKNOWN_BELOW = 0.25  # Of the scan's wording, the share that the best class has.
CLOSE_FROM = 0.8


class ScanNeighbourhood(Neighbourhood):
    channel_weights = np.array([8, 1, 1, 0, 0, 0]) / 10

    def known_wording(self) -> float:
        """The share of the scan's wording in the best class. Its examples may have been read further."""
        wording = self.query * self.channels[:, Channel.WORDING]
        return float(self.held[self.ranking[0]] @ wording / wording.sum())

    def doubts(self) -> NDArray[np.float64]:
        evidence = self.evidence()
        return np.array(
            [
                1 - self.known_wording(),
                evidence.excess[Channel.WORDING],
                *evidence.lost[[Channel.WORDING, Channel.LETTERHEAD, Channel.TITLE]],
                evidence.lost_against_rival,
                evidence.rivalry**2,
                1 / evidence.examples,
            ]
        )


def judge_scan(near: ScanNeighbourhood | None, words: int, caution: Caution) -> Match:
    if near is None:
        return Match(Verdict.EMPTY_BASE)
    twins = near.twins()
    candidates = tuple(near.candidate(label) for label in list(dict.fromkeys([*twins, *near.ranking]))[:3])
    chance = 1 / len(twins) if twins else float(1 / (1 + np.exp(near.doubts() @ WEIGHTS - INTERCEPT)))
    if chance < 0.5 and near.known_wording() < UNKNOWN_BELOW:
        verdict = Verdict.NO_MATCH
    elif words < FEWEST_WORDS:
        verdict, chance = Verdict.TOO_LITTLE_TEXT, min(chance, 0.5)
    elif len(twins) > 1:
        verdict = Verdict.CONFLICTING_LABELS
    elif not twins and is_other_edition(near.outline, near.outlines[near.ranking[0]]):
        verdict, chance = Verdict.OTHER_EDITION, chance / 2
    elif twins or chance >= ACCEPT_FROM[caution]:
        verdict = Verdict.MATCHED
    else:
        verdict = Verdict.CLOSE_CLASSES if near.evidence().rivalry >= CLOSE_FROM else Verdict.WEAK_MATCH
    return Match(verdict, chance, candidates)
