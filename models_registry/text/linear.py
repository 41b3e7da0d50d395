"""The linear half of the blend, as it is served: TF-IDF of words and word pairs times a weight matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np


def list_terms(words: Sequence[str]) -> list[str]:
    return [*words, *map(" ".join, pairwise(words))]


@dataclass(frozen=True)
class Vectoriser:
    terms: list[str]
    idf: np.ndarray

    @cached_property
    def ids(self) -> dict[str, int]:
        return {term: at for at, term in enumerate(self.terms)}

    def vector(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of a document's sparse vector, of length 1."""
        counts = Counter(self.ids[term] for term in list_terms(words) if term in self.ids)
        columns = np.array(list(counts), np.int32)
        values = (1 + np.log(np.array(list(counts.values()), np.float32))) * self.idf[columns]
        return columns, values / (np.linalg.norm(values) or 1)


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
