"""Sorting a class's documents into the templates that they seem to follow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models_registry.layout.features import CHANNEL_SHIFT
from models_registry.layout.minhash import Hashes
from models_registry.layout.neighbourhood import CHANNEL_WEIGHTS

GRAINS = {"coarse": 0.3, "normal": 0.5, "fine": 0.7}
"""The mean likeness from which two groups are one."""
MOST_COMPARED = 1000
GROUPED_SHARE = 0.8
MOST_TYPES = 30


def cluster(documents: Sequence[Hashes], grain: str = "normal") -> list[list[int]]:
    """Group documents by likeness.

    Return lists of indexes, the largest first, each with its most typical first.
    """
    groups = []
    for group in _link(documents, grain):
        inner = _without_house_style([documents[index] for index in group], grain)
        groups += [[group[index] for index in part] for part in inner]
    return sorted(groups, key=len, reverse=True)


def _without_house_style(documents: Sequence[Hashes], grain: str) -> list[list[int]]:
    """Cluster a group again without the features common to all, such as an issuer's letterhead and fonts.

    In a single template only the values are left, which form no groups, and it stays whole.
    """
    features, counts = np.unique(np.concatenate(documents), return_counts=True)
    common = features[counts == len(documents)]
    # What is left is mostly values, so a finer grain would only break it into single documents.
    grain = min(grain, "normal", key=GRAINS.__getitem__)
    parts = _link([np.setdiff1d(document, common, assume_unique=True) for document in documents], grain)
    grouped = sum(len(part) for part in parts if len(part) > 1)
    clear = grouped >= GROUPED_SHARE * len(documents) and len(parts) <= MOST_TYPES
    return parts if clear else [list(range(len(documents)))]


def _link(documents: Sequence[Hashes], grain: str) -> list[list[int]]:
    """Cluster documents by average linkage.

    Of many documents, an even sample is clustered and the others join their nearest. Those near to none
    are clustered in turn, so that a rare type is not lost.
    """
    from scipy.cluster.hierarchy import fcluster, linkage  # Slow to import, and seldom needed.

    groups: list[list[int]] = []
    left = list(range(len(documents)))
    while left:
        sample = left[:: -(-len(left) // MOST_COMPARED)]
        compared = [documents[index] for index in sample]
        near = _likeness(compared, compared)
        labels = np.ones(1)
        if len(sample) > 1:
            tree = linkage(np.maximum(0, 1 - near[np.triu_indices(len(sample), 1)]), "average")
            labels = fcluster(tree, 1 - GRAINS[grain], "distance")
        found = {}
        for label in np.unique(labels):
            rows = np.flatnonzero(labels == label)
            order = np.argsort(-near[np.ix_(rows, rows)].sum(axis=1), kind="stable")
            found[label] = [sample[row] for row in rows[order]]
        others, left = sorted(set(left) - set(sample)), []
        for start in range(0, len(others), MOST_COMPARED):
            batch = others[start : start + MOST_COMPARED]
            for index, row in zip(batch, _likeness([documents[i] for i in batch], compared), strict=True):
                (found[labels[row.argmax()]] if row.max() >= GRAINS[grain] else left).append(index)
        groups += found.values()
    return groups


def _likeness(rows: Sequence[Hashes], columns: Sequence[Hashes]) -> NDArray[np.float64]:
    """The matcher's measure: Jaccard similarity, averaged over the channels that either has."""
    from scipy.sparse import csr_array

    sets = [*rows, *columns]
    features, places = np.unique(np.concatenate(sets), return_inverse=True)
    cells = np.ones(len(places), np.float32), places, np.cumsum([0, *map(len, sets)])
    table = csr_array(cells, shape=(len(sets), len(features) + 1))  # There may be no feature at all.
    total, weights = np.zeros((2, len(rows), len(columns)))
    for channel, weight in enumerate(CHANNEL_WEIGHTS):
        part = table[:, np.flatnonzero(features >> CHANNEL_SHIFT == channel)]
        sizes, cut = part.sum(axis=1), len(rows)
        common = (part[:cut] @ part[cut:].T).toarray()
        union = sizes[:cut, None] + sizes[cut:] - common
        total += weight * common / np.maximum(union, 1)
        weights += weight * (union > 0)
    return np.divide(total, weights, out=np.ones_like(total), where=weights > 0)
