"""Sketches of a document's wording, by which the few that are like an example are found among thousands.

Only workers come here: importing datasketch takes seconds and 70 MB, so it waits for the first use.
"""

import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np

from core.redacted import Summary
from models_registry.layout.features import Channel, describe

HASHES = 256
BANDS, ROWS = 48, 2
FEWEST_BANDS = 2
ALIKE_FROM = 0.25
"""Of the pairs of words. Unrelated templates share under 15%, and few accepted documents under 30%."""

Key = TypeVar("Key")


def sketch(summary: Summary) -> bytes:
    """A MinHash of the pairs of words. Single words would make all texts of one language somewhat alike."""
    wording = describe(summary)[Channel.WORDING]
    made = _empty().copy()
    made.update_batch([one.encode() for one in [one for one in wording if " " in one] or wording or [""]])
    return made.digest().astype("<u4").tobytes()


def band_keys(values: bytes) -> set[int]:
    """Locality-sensitive keys: sketches that are alike have `FEWEST_BANDS` or more in common."""
    width = 4 * ROWS
    return {band << 32 | zlib.crc32(values[band * width : (band + 1) * width]) for band in range(BANDS)}


def alike(values: bytes, others: Mapping[Key, bytes]) -> list[Key]:
    own = _restored(values)
    return [key for key, other in others.items() if own.jaccard(_restored(other)) >= ALIKE_FROM]


@cache
def _empty() -> Any:
    from datasketch import MinHash

    # Sketches are stored, so nothing is left to the library's defaults.
    return MinHash(HASHES, seed=1, hashfunc=zlib.crc32, scheme="affine32")


def _restored(values: bytes) -> Any:
    from datasketch import LeanMinHash

    return LeanMinHash(seed=1, hashvalues=np.frombuffer(values, "<u4"), scheme="affine32")
