"""A text as a sparse vector of its words' stems. It needs no vocabulary, so every process makes the same."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from models_registry.text.preprocessing import tokens

COLUMNS = 2**18
STEM_LETTERS = 6  # Enough to join "contrato", "contratos" and "contratação".
MOST_CHARACTERS = 8_000
# A document names its subject early, so a stem weighs by where it first stands.
OPENING_WORDS, LATER_WEIGHT = 45, 0.2


def column_of(word: str) -> int:
    return zlib.crc32(word[:STEM_LETTERS].encode()) % COLUMNS


def word_weight(place: int) -> float:
    return LATER_WEIGHT + math.exp(-place / OPENING_WORDS)


def read_words(text: str) -> list[str]:
    return tokens(text[:MOST_CHARACTERS])


def vectorise(texts: Sequence[str]) -> csr_matrix:
    """A row of length 1 for each text, or an empty row for one without words."""
    columns, values, starts = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)], [0]
    for text in texts:
        weights: dict[int, float] = {}
        for at, word in enumerate(read_words(text)):
            weights.setdefault(column_of(word), word_weight(at))
        columns.append(np.fromiter(weights, np.int32))
        values.append(np.fromiter(weights.values(), np.float32))
        starts.append(starts[-1] + len(weights))
    return unit(csr_matrix((np.concatenate(values), np.concatenate(columns), starts), (len(texts), COLUMNS)))


def unit(rows: csr_matrix, weights: np.ndarray | None = None) -> csr_matrix:
    """The rows with each column multiplied by its weight, then brought to length 1."""
    values = rows.data if weights is None else rows.data * weights[rows.indices]
    sizes = np.diff(rows.indptr)
    lengths = np.ones(len(sizes), values.dtype)
    if values.size:
        lengths[sizes > 0] = np.sqrt(np.add.reduceat(values * values, rows.indptr[:-1][sizes > 0]))
    return csr_matrix((values / np.repeat(lengths, sizes), rows.indices, rows.indptr), rows.shape)


def cosines(rows: csr_matrix, others: csr_matrix) -> np.ndarray:
    """The cosine of each of a few unit rows with each of many others."""
    used = np.unique(rows.indices)
    return (others[:, used] @ rows[:, used].T.toarray()).T
