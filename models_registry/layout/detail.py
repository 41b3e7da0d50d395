"""The default matcher's detail of a document: its features, then its packed outline."""

from functools import lru_cache

import numpy as np

from models_registry.layout.minhash import Hashes
from models_registry.layout.outline import NO_OUTLINE, Outline, unpack

DETAILS_KEPT = 256  # About 50 KB each.
_END_OF_FEATURES = b"\xff" * 8  # No channel has these bits, so no run of features holds them.


def write_detail(features: Hashes, outline: Outline) -> bytes:
    packed = outline.pack()
    return features.astype("<u4").tobytes() + _END_OF_FEATURES + packed + bytes(-len(packed) % 4)


@lru_cache(maxsize=DETAILS_KEPT)
def read_detail(detail: bytes) -> tuple[Hashes, Outline]:
    """Callers share the result, and must not change it. Features stored alone get an empty outline."""
    features, _, packed = detail.partition(_END_OF_FEATURES)
    return np.frombuffer(features, "<u4"), unpack(packed) if packed else NO_OUTLINE
