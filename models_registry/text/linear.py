"""The linear half of the blend, as it is served: TF-IDF features times a weight matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

FRAGMENT_LETTERS = 5
OPENING_WORDS = 40
# The length of each view's part of the vector, in the order of `list_views`.
VIEW_WEIGHTS = (0.63, 0.63, 0.45)


def list_views(words: Sequence[str]) -> tuple[list[str], ...]:
    """A text's terms in three views: words and pairs, fragments of words, and the opening words.

    Fragments survive OCR and inflection, and the opening usually names the subject.
    """
    fragments = [
        marked[at : at + FRAGMENT_LETTERS]
        for marked in (f"<{word}>" for word in words)
        for at in range(max(1, len(marked) - FRAGMENT_LETTERS + 1))
    ]
    return _with_pairs(words), fragments, _with_pairs(words[:OPENING_WORDS])


def _with_pairs(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


@dataclass(frozen=True)
class Vectoriser:
    terms: list[list[str]]  # For each view. Columns run through all of them in turn.
    idf: np.ndarray

    @cached_property
    def ids(self) -> list[dict[str, int]]:
        starts = np.cumsum([0, *map(len, self.terms)]).tolist()
        return [
            {term: at for at, term in enumerate(terms, start)}
            for terms, start in zip(self.terms, starts, strict=False)
        ]

    def vector(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of a document's sparse vector."""
        columns, values = [], []
        for terms, ids, weight in zip(list_views(words), self.ids, VIEW_WEIGHTS, strict=True):
            counts = Counter(map(ids.get, terms))
            counts.pop(None, None)
            columns.append(np.array(list(counts), np.int32))
            part = (1 + np.log(np.array(list(counts.values()), np.float32))) * self.idf[columns[-1]]
            values.append(weight * part / (np.linalg.norm(part) or 1))
        return np.concatenate(columns), np.concatenate(values)


@dataclass(frozen=True)
class Linear:
    vectoriser: Vectoriser
    weights: np.ndarray  # terms x labels
    bias: np.ndarray

    def scores(self, documents: Sequence[Sequence[str]]) -> np.ndarray:
        scores = np.tile(self.bias, (len(documents), 1))
        for row, words in zip(scores, documents, strict=True):
            columns, values = self.vectoriser.vector(words)
            row += values @ self.weights[columns]
        return scores
