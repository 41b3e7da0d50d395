"""What the labelled texts say about another text, with no training.

The nearest ones vote, by a ridge regression that is solved for each text asked about. So a label counts
from its first text, many copies count little more than one, and a text that is taken out leaves no trace.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from models_registry.text.vectors import COLUMNS, column_of, cosines, read_words, unit

NEIGHBOURS = 100
RIDGE = 0.5
# The newest text counts four times as much as a very old one.
OLD_SAY, RECENT_SAY, RECENT_TEXTS = 0.5, 1.5, 2_000
# A stem weighs by how much it tells about the label, as if three ordinary texts had it too.
ORDINARY_TEXTS, LEAST_WEIGHT = 3, 0.2
TWIN_FROM, TWIN_MARGIN = 0.8, 0.1


@dataclass(frozen=True)
class Recall:
    """What the nearest labelled texts say about one text. The arrays have a place for each label."""

    votes: np.ndarray  # Near 1 for a label that all the neighbours have, and near 0 far from all.
    nearest: np.ndarray  # The likeness of the label's nearest text, from 0 to 1.
    usual: float  # How near the neighbours are to their own nearest.
    freshness: float  # The share of the vote that came from texts newer than the model.
    twin: tuple[int, float] | None  # The label and likeness of the newest decision on nearly the same text.


@dataclass(frozen=True, eq=False)
class Memory:
    """The labelled texts' vectors, from the oldest to the newest. Labels are numbers below `size`."""

    vectors: csr_matrix
    labels: np.ndarray
    fresh: np.ndarray  # Whether each came after the model's training.
    decided: np.ndarray  # Whether each is a decision, whose time is known, and not imported history.
    size: int

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.size)

    @cached_property
    def weighted(self) -> csr_matrix:
        return self.weigh(self.vectors)

    def weigh(self, vectors: csr_matrix) -> csr_matrix:
        return unit(vectors, self._weights)

    def by_label(self) -> csr_matrix:
        """A row for each label, with a 1 for each of its texts."""
        total = len(self.labels)
        return csr_matrix((np.ones(total, np.float32), (self.labels, np.arange(total))), (self.size, total))

    def recall(self, queries: csr_matrix) -> list[Recall]:
        likeness, plain = cosines(self.weigh(queries), self.weighted), cosines(queries, self._decisions)
        return [self._recall(*pair) for pair in zip(likeness, plain, strict=True)]

    def votes_without(self, rows: np.ndarray) -> np.ndarray:
        """The votes that the texts at these rows get from all the other texts."""
        likeness = cosines(self.weighted[rows], self.weighted)
        likeness[np.arange(len(rows)), rows] = 0
        return np.array([self._recall(one, np.zeros(0)).votes for one in likeness])

    def shared_words(self, text: str, query: csr_matrix, label: int, count: int) -> list[str]:
        """The text's words that most liken it to the label's nearest text."""
        weighted, own = self.weigh(query), self.weighted[self.labels == label]
        if not own.shape[0]:
            return []
        shared = weighted.multiply(own[cosines(weighted, own).argmax()]).tocoo()
        spelling = {column_of(word): word for word in reversed(read_words(text))}
        return [spelling[shared.col[at]] for at in np.argsort(-shared.data, kind="stable")[:count]]

    def _recall(self, likeness: np.ndarray, plain: np.ndarray) -> Recall:
        near = np.flatnonzero(likeness > 0)
        if not near.size:
            return Recall(np.zeros(self.size), np.zeros(self.size), 0, 0, None)
        if near.size > NEIGHBOURS:  # Among equals, the newest.
            ranked = likeness[near].astype(float) + near * 1e-12
            near = near[np.argpartition(-ranked, NEIGHBOURS)[:NEIGHBOURS]]
        rows = self.weighted[near]
        used, columns = np.unique(rows.indices, return_inverse=True)
        dense = csr_matrix((rows.data, columns, rows.indptr), (near.size, used.size)).toarray()
        between = dense @ dense.T
        say = OLD_SAY + RECENT_SAY * np.exp((near - len(likeness)) / RECENT_TEXTS)
        shares = np.linalg.solve(between + np.diag(RIDGE / say), likeness[near])
        np.fill_diagonal(between, 0)
        nearest = np.zeros(self.size)
        np.maximum.at(nearest, self.labels[near], likeness[near])
        return Recall(
            np.bincount(self.labels[near], shares, self.size),
            nearest,
            float(np.median(between.max(axis=1))),
            float(np.abs(shares[self.fresh[near]]).sum() / np.abs(shares).sum()),
            self._twin(plain),
        )

    def _twin(self, plain: np.ndarray) -> tuple[int, float] | None:
        """The label and likeness of the newest decision on nearly the same text, if there is one.

        A newer decision gives way to one on a clearly closer text, since people tell those two apart.
        """
        twins = np.flatnonzero(plain >= max(TWIN_FROM, plain.max(initial=0) - TWIN_MARGIN))
        return (int(self.labels[self.decided][twins[-1]]), float(plain[twins[-1]])) if twins.size else None

    @cached_property
    def _decisions(self) -> csr_matrix:
        return self.vectors if self.decided.all() else self.vectors[self.decided]

    @cached_property
    def _weights(self) -> np.ndarray:
        """A weight for each stem, which grows with its rarity and with how much it tells about the label.

        It is the root of the rarity, times the root of the divergence of its labels from those of all texts.
        """
        rows, total = self.vectors, len(self.labels)
        present = csr_matrix((np.ones(rows.nnz, np.float32), rows.indices, rows.indptr), rows.shape)
        pairs = (self.by_label() @ present).tocoo()
        texts = np.bincount(pairs.col, pairs.data, COLUMNS)
        usual = self.counts[pairs.row] / max(total, 1)
        share = (pairs.data + ORDINARY_TEXTS * usual) / (texts[pairs.col] + ORDINARY_TEXTS)
        known = np.flatnonzero(texts)
        shrunk = ORDINARY_TEXTS / (texts[known] + ORDINARY_TEXTS)
        divergence = np.bincount(pairs.col, share * np.log(share / usual), COLUMNS)[known]
        absent = 1 - np.bincount(pairs.col, usual, COLUMNS)[known]
        telling = np.sqrt((divergence + absent * shrunk * np.log(shrunk)).clip(0))
        # A stem that no text has weighs like those of one text, or one known word would be a perfect match.
        lone = telling[texts[known] == 1]
        weights = np.full(COLUMNS, (LEAST_WEIGHT + (lone.mean() if lone.size else 0)), np.float32)
        weights *= np.sqrt(1 + np.log(1 + total))
        weights[known] = (LEAST_WEIGHT + telling) * np.sqrt(1 + np.log((1 + total) / (1 + texts[known])))
        return weights
