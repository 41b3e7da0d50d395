"""Fits the linear half of the blend."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from models_registry.text.linear import Linear, Vectoriser, list_terms

MAX_TERMS = 200_000


def fit_linear(documents: Sequence[Sequence[str]], targets: np.ndarray, seed: int) -> Linear:
    counts = Counter(term for words in documents for term in dict.fromkeys(list_terms(words)))
    common = counts.most_common(MAX_TERMS)
    idf = 1 + np.log((1 + len(documents)) / (1 + np.array([count for _, count in common], np.float32)))
    vectoriser = Vectoriser([term for term, _ in common], idf.astype(np.float32))
    columns, values = zip(*map(vectoriser.vector, documents), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), starts), (len(documents), len(idf)))
    svm = LinearSVC(class_weight="balanced", random_state=seed).fit(matrix, targets)
    weights, bias = svm.coef_, svm.intercept_
    if len(weights) == 1:  # With two labels scikit-learn keeps only the second one's side.
        weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
    return Linear(vectoriser, np.ascontiguousarray(weights.T, np.float32), bias.astype(np.float32))
