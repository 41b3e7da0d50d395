"""Finds how much each part of a model counts, so that its confidence is the chance of being right."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# How many validation texts' worth of evidence the usual scales have. It matters only on small sets.
PRIOR_STRENGTH = 4.0


def fit_scales(scores: Sequence[np.ndarray], targets: np.ndarray, usual: Sequence[float]) -> np.ndarray:
    """Find a multiplier for each part's scores that minimises log loss.

    It is the part's weight in the blend and its temperature in one.
    """
    stacked = np.stack(scores, axis=-1).astype(np.float64)

    def loss(shifts: np.ndarray) -> float:
        logs = log_softmax(stacked @ (usual * np.exp(shifts)), axis=1)
        return -logs[np.arange(len(targets)), targets].sum() + PRIOR_STRENGTH / 2 * shifts @ shifts

    return usual * np.exp(minimize(loss, np.zeros(len(usual)), bounds=[(-5, 3)] * len(usual)).x)
