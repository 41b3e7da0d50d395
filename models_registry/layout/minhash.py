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
    if len(words) <= size:
        return [" ".join(words)] if words else []
    return list(map(" ".join, zip(*[words[start:] for start in range(size)], strict=False)))


def checksums(features: Iterable[str]) -> Hashes:
    """The features' distinct CRC-32 values, sorted."""
    return distinct(np.fromiter(map(zlib.crc32, map(str.encode, features)), np.uint32))


def distinct(values: Hashes) -> Hashes:
    """As `np.unique`, which takes several times as long for arrays of this size."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def minhash(features: Hashes, count: int, seed: int) -> Hashes:
    """For each of `count` functions (ax + b) mod p, in 64-bit arithmetic, the features' least value."""
    if not len(features):
        raise ValueError("An empty text has no signature: it would equal every other empty text.")
    a, b = _coefficients(count, seed)
    values = a * features.astype(np.uint64)
    values += b
    # NumPy divides far quicker than it takes remainders. In 32 bits p is -1, so this gives x mod p.
    values += values // _PRIME
    return values.astype(np.uint32).min(axis=1)


@cache
def _coefficients(count: int, seed: int) -> NDArray[np.uint64]:
    random = np.random.RandomState(seed)  # The one generator whose stream NumPy promises not to change.
    draws = [[random.randint(low, _PRIME, dtype=np.uint64) for low in (1, 0)] for _ in range(count)]
    return np.array(draws, np.uint64).T[:, :, None].copy()
