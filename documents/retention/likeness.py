"""Ranking labels by the likeness of a text to other texts. Kept for programs that were written against it.

Suggestions use `models_registry.text.memory`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models_registry.text.preprocessing import tokens

STEM_LETTERS = 6  # Enough to join "contrato", "contratos" and "contratação".


@dataclass(frozen=True)
class Ranking:
    labels: list[tuple[int, float]]  # Best first, each with its share of the votes.
    likeness: float  # Of the nearest text, from 0 to 1.
    words: list[str]


class Lookalikes:
    """TF-IDF cosine neighbours among labelled texts."""

    def __init__(self, labelled: Sequence[tuple[int, str]]) -> None:
        # Imported here, since only workers and commands need it and it is large.
        from sklearn.feature_extraction.text import TfidfVectorizer

        worded = [(label, stems) for label, text in labelled if (stems := _stems(text))]
        self.labels = [label for label, _ in worded]
        if worded:
            self.vectoriser = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32)
            self.rows = self.vectoriser.fit_transform(stems for _, stems in worded)
            self.vocabulary = self.vectoriser.get_feature_names_out()

    def rank(self, text: str, neighbours: int) -> Ranking | None:
        stems = _stems(text)
        if not self.labels or not stems:
            return None
        query = self.vectoriser.transform([stems])
        # The vectoriser drops words that it has not seen, which would make one shared word a perfect match.
        cosines = self.rows @ query.toarray()[0] * np.sqrt(query.nnz / len(set(stems)))
        nearest = [row for row in np.argsort(-cosines, kind="stable")[:neighbours] if cosines[row] > 0]
        if not nearest:
            return None
        votes: dict[int, float] = defaultdict(float)
        for row in nearest:
            votes[self.labels[row]] += float(cosines[row]) ** 4
        ranked = sorted(
            ((label, vote / sum(votes.values())) for label, vote in votes.items()), key=lambda p: -p[1]
        )
        shared = query.multiply(
            self.rows[next(row for row in nearest if self.labels[row] == ranked[0][0])]
        ).tocoo()
        spelling = {word[:STEM_LETTERS]: word for word in tokens(text)}
        words = [spelling[self.vocabulary[shared.col[at]]] for at in np.argsort(-shared.data)[:8]]
        return Ranking(ranked, float(cosines[nearest[0]]), words)


def _stems(text: str) -> list[str]:
    return [word[:STEM_LETTERS] for word in tokens(text)]
