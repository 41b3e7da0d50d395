"""Fits the linear half of the blend."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from models_registry.text.dataset import MIN_TEXTS_OF_A_TERM
from models_registry.text.linear import VIEW_WEIGHTS, Linear, Vectoriser, list_views

MAX_TERMS_OF_A_VIEW = 80_000
# A schedule can have hundreds of rules, and each has a weight for every term.
MAX_WEIGHTS_OF_A_VIEW = 4_000_000


def fit_linear(
    documents: Sequence[Sequence[str]], targets: np.ndarray, learn: np.ndarray, held: np.ndarray, seed: int
) -> tuple[Linear, np.ndarray]:
    """Fit a model to all the documents.

    Also returns the scores of the `held` ones by a model of the others.
    """
    vectoriser = _fit_vectoriser(documents, int(targets.max()) + 1)
    matrix = _vectorise(vectoriser, documents)
    weights, bias = _fit_svm(matrix[learn], targets[learn], seed)
    return Linear(vectoriser, *_fit_svm(matrix, targets, seed)), matrix[held] @ weights + bias


def _fit_vectoriser(documents: Sequence[Sequence[str]], labels: int) -> Vectoriser:
    counters = [Counter[str]() for _ in VIEW_WEIGHTS]
    for words in documents:
        for counter, terms in zip(counters, list_views(words), strict=True):
            counter.update(dict.fromkeys(terms).keys())  # Unlike a set's, this order is the same each run.
    most = min(MAX_TERMS_OF_A_VIEW, MAX_WEIGHTS_OF_A_VIEW // labels)
    views = [
        {term: count for term, count in one.most_common(most) if count >= MIN_TEXTS_OF_A_TERM}
        for one in counters
    ]
    counts = np.array([count for view in views for count in view.values()], np.float32)
    return Vectoriser([list(view) for view in views], 1 + np.log((1 + len(documents)) / (1 + counts)))


def _vectorise(vectoriser: Vectoriser, documents: Sequence[Sequence[str]]) -> csr_matrix:
    columns, values = zip(*map(vectoriser.vector, documents), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    shape = (len(documents), len(vectoriser.idf))
    return csr_matrix((np.concatenate(values, dtype=float), np.concatenate(columns), starts), shape)


def _fit_svm(matrix: csr_matrix, targets: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    svm = LinearSVC(class_weight="balanced", dual=True, tol=0.01, random_state=seed).fit(matrix, targets)
    weights, bias = svm.coef_, svm.intercept_
    if len(weights) == 1:  # With two labels scikit-learn keeps only the second one's side.
        weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
    return np.ascontiguousarray(weights.T, np.float32), bias.astype(np.float32)
