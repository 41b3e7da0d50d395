"""Letting the labels that a model has not learned compete with those that it has.

A few texts among thousands are seldom the nearest, but their centre shows what they have in common. Each new
label claims the texts that resemble it, above a bar that is set so that few texts of other labels pass it.
"""

import numpy as np
from scipy.sparse import csr_matrix

from models_registry.text.memory import Memory

# Between them, new labels may claim this share of the other labels' texts; less until they have enough texts.
TAKEN_SHARE, ENOUGH_TEXTS = 0.006, 20
BACKGROUND = 6_000
TRIED = 4  # The bar is sought among this many times as many of the most resembling texts as may pass it.
RESEMBLANCE_WEIGHT, OWN_VOTE_WEIGHT, RIVAL_VOTE_WEIGHT = 2.5, 6, 3
LEAST_SPREAD, LOWEST_BAR = 0.02, 0.0


class Newcomers:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        fresh = np.bincount(memory.labels[memory.fresh], minlength=memory.size)
        self.labels = np.flatnonzero(2 * fresh > memory.counts)
        old = np.flatnonzero(~np.isin(memory.labels, self.labels))
        if old.size < ENOUGH_TEXTS:
            self.labels = self.labels[:0]
        if not self.labels.size:
            return
        rows, sizes = memory.weighted, memory.counts[self.labels]
        self._centres = csr_matrix((memory.by_label()[self.labels] @ rows).multiply(1 / sizes[:, None]))
        self._ordinary = np.bincount(rows.indices, rows.data, rows.shape[1]) / rows.shape[0]
        background = old[:: -(-old.size // BACKGROUND)]
        scores = self._scores(rows[background])
        self._middle, high = np.quantile(scores, (0.5, 0.98), axis=0)
        self._spread = np.maximum(high - self._middle, LEAST_SPREAD)

        passing = (TAKEN_SHARE * background.size * sizes / max(ENOUGH_TEXTS, sizes.sum())).astype(int)
        nearest = [
            np.argsort(-own)[: TRIED * (most + 1)] for own, most in zip(scores.T, passing, strict=True)
        ]
        tried = np.unique(np.concatenate(nearest))
        claims = self._claims(scores[tried], memory.votes_without(background[tried]))
        self._bars = np.maximum(-np.sort(-claims, axis=0)[passing, np.arange(len(sizes))], LOWEST_BAR)

    def claims(self, vectors: csr_matrix, votes: np.ndarray) -> list[dict[int, float]]:
        """For each text, how far each new label's claim lies above its bar."""
        if not self.labels.size:
            return [{} for _ in votes]
        claims = self._claims(self._scores(self._memory.weigh(vectors)), votes) - self._bars
        return [dict(zip(self.labels.tolist(), row.tolist(), strict=True)) for row in claims]

    def _scores(self, weighted: csr_matrix) -> np.ndarray:
        return (weighted @ self._centres.T).toarray() - (weighted @ self._ordinary)[:, None]

    def _claims(self, scores: np.ndarray, votes: np.ndarray) -> np.ndarray:
        resemblance = (scores - self._middle) / self._spread
        rivals = np.delete(votes, self.labels, axis=1).max(axis=1, keepdims=True)
        return (
            RESEMBLANCE_WEIGHT * resemblance
            + OWN_VOTE_WEIGHT * votes[:, self.labels]
            - RIVAL_VOTE_WEIGHT * rivals
        )
