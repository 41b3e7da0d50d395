"""How good a model's suggestions are."""

from typing import Any

import numpy as np

BINS = 10


def score(
    probabilities: np.ndarray, chosen: np.ndarray, truth: np.ndarray, shorter: np.ndarray
) -> dict[str, Any]:
    """Measure suggestions against the truth, as plain JSON values.

    `chosen` and `truth` are column numbers; `confusion` is [truth][chosen]. Macro-F1 is over the labels that
    are true or chosen at least once. Calibration is that of the chosen label's probability, which is the
    confidence that a person sees.
    """
    chosen, truth = np.asarray(chosen, int), np.asarray(truth, int)
    if not len(truth):
        raise ValueError("There is nothing to score.")
    confusion = np.zeros(np.shape(shorter), int)
    np.add.at(confusion, (truth, chosen), 1)
    right, support, given = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = 2 * right / np.maximum(support + given, 1)
    bins = _reliability(probabilities[np.arange(len(chosen)), chosen], chosen == truth)
    return {
        "count": len(truth),
        "accuracy": float(right.sum() / len(truth)),
        "macro_f1": float(f1[support + given > 0].mean()),
        "ece": sum(one["count"] * abs(one["accuracy"] - one["confidence"]) for one in bins) / len(truth),
        "too_short": int(np.asarray(shorter, bool)[chosen, truth].sum()),
        "per_label": [
            {
                "precision": float(right[at] / max(given[at], 1)),
                "recall": float(right[at] / max(support[at], 1)),
                "f1": float(f1[at]),
                "support": int(support[at]),
            }
            for at in range(len(confusion))
        ],
        "confusion": confusion.tolist(),
        "reliability": bins,
    }


def _reliability(confidence: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return [
        {
            "confidence": float(confidence[bins == at].mean()),
            "accuracy": float(right[bins == at].mean()),
            "count": int((bins == at).sum()),
        }
        for at in np.unique(bins)
    ]
