"""Other ways to classify the same summaries. Importing this loads scikit-learn, which takes seconds."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from models_registry.layout.evaluation.contenders import Answer, Contender
from models_registry.layout.minhash import shingles

# From the examples' counts, their labels and the queries' counts, a score for each query and sorted label.
Scorer = Callable[[Any, Any, Any], Any]


def make_peers(texts: Sequence[str], labels: Sequence[int]) -> dict[str, Contender]:
    """Texts are counted once. Each fit keeps only the terms that its own examples have."""
    words, pairs = _count(texts), _count(texts, ngram_range=(1, 2))
    triples = _count(texts, analyzer=lambda text: shingles(text.split(), 3), binary=True)
    targets = np.array(labels)
    return {
        "naive_bayes": partial(_answer, _naive_bayes, words, targets, 0.0),
        "linear_svm": partial(_answer, _linear_svm, pairs, targets, 0.0),
        "paperless_ngx": partial(_answer, _perceptron, pairs, targets, 0.01),
        "weighted_jaccard": partial(_answer, _weighted_jaccard, triples, targets, None),
    }


def _count(texts: Sequence[str], **options: Any) -> Any:
    try:
        return CountVectorizer(dtype=np.float32, **options).fit_transform(texts)
    except ValueError:  # No text has a word.
        return np.zeros((len(texts), 0))


def _answer(
    score: Scorer, counts: Any, labels: Any, min_df: float | None, enrolled: list[int], queries: list[int]
) -> list[Answer]:
    classes = np.unique(labels[enrolled])
    if min_df is not None:
        holders = np.asarray((counts[enrolled] > 0).sum(axis=0)).ravel()
        counts = counts[:, np.flatnonzero(holders >= max(1, min_df * len(enrolled)))]
    if len(classes) < 2 or not counts.shape[1]:  # Nothing can be fitted.
        return []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # One example a class draws several.
        scores = score(counts[enrolled], labels[enrolled], counts[queries])
    return [Answer(int(classes[row.argmax()]), float(row.max())) for row in scores]


def _naive_bayes(examples: Any, labels: Any, queries: Any) -> Any:
    return make_pipeline(TfidfTransformer(), MultinomialNB()).fit(examples, labels).predict_proba(queries)


def _linear_svm(examples: Any, labels: Any, queries: Any) -> Any:
    model = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=0))
    margins = model.fit(examples, labels).decision_function(queries)
    return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins


def _perceptron(examples: Any, labels: Any, queries: Any) -> Any:
    model = MLPClassifier(tol=0.01, random_state=0)
    model.fit(examples, labels, sample_weight=compute_sample_weight("balanced", labels))
    return model.predict_proba(queries)


def _weighted_jaccard(examples: Any, labels: Any, queries: Any) -> Any:
    """A shingle weighs 1 over the number of classes that have it, and 1 if none has."""
    members = [labels == label for label in np.unique(labels)]
    holders = sum(examples[rows].getnnz(axis=0) > 0 for rows in members)
    weights = 1 / np.maximum(holders, 1)
    common = (queries.multiply(weights) @ examples.T).toarray()
    similarity = common / np.maximum((queries @ weights)[:, None] + examples @ weights - common, 1e-9)
    return np.column_stack([similarity[:, rows].max(axis=1) for rows in members])
