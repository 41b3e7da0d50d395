"""Shingles and MinHash signatures.

The values equal those of datasketch's "legacy" scheme, which a test checks. The site signs each correction,
and importing that library would cost it seconds and 70 MB.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

_PRIME = np.uint64(2**61 - 1)


def shingles(words: Sequence[str], size: int) -> list[str]:
    """Every run of `size` words. A shorter text is one shingle, and an empty one has none."""
    if not words:
        return []
    return [" ".join(words[start : start + size]) for start in range(max(1, len(words) - size + 1))]


def checksums(features: Iterable[str]) -> Hashes:
    """The features' distinct CRC-32 values, sorted."""
    return np.unique(np.fromiter((zlib.crc32(feature.encode()) for feature in features), np.uint32))


def minhash(features: Hashes, count: int, seed: int) -> Hashes:
    """For each of `count` functions (ax + b) mod p, in 64-bit arithmetic, the features' least value."""
    if not len(features):
        raise ValueError("An empty text has no signature: it would equal every other empty text.")
    a, b = _coefficients(count, seed)
    return ((features.astype(np.uint64)[:, None] * a + b) % _PRIME).astype(np.uint32).min(axis=0)


@cache
def _coefficients(count: int, seed: int) -> NDArray[np.uint64]:
    random = np.random.RandomState(seed)  # The one generator whose stream NumPy promises not to change.
    draws = [[random.randint(low, _PRIME, dtype=np.uint64) for low in (1, 0)] for _ in range(count)]
    return np.array(draws, np.uint64).T
