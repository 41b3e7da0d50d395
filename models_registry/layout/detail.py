"""The default matcher's detail of a document: its features, then its packed outline."""

import json
import zlib
from functools import lru_cache

import numpy as np

from core.redacted import Summary
from models_registry.layout.minhash import Hashes
from models_registry.layout.outline import NO_OUTLINE, Outline

DETAILS_KEPT = 256  # About 50 KB each.
_END_OF_FEATURES = b"\xff" * 8  # No channel has these bits, so no run of features holds them.


def write_detail(features: Hashes, outline: Outline) -> bytes:
    *parts, rest = (getattr(outline, name) for name in outline.__slots__)
    if isinstance(rest, Summary):
        rest = json.dumps(rest.to_json(), ensure_ascii=False)
    packed = zlib.compress(json.dumps([*parts, rest]).encode(), 1)
    return features.astype("<u4").tobytes() + _END_OF_FEATURES + packed + bytes(-len(packed) % 4)


@lru_cache(maxsize=DETAILS_KEPT)
def read_detail(detail: bytes) -> tuple[Hashes, Outline]:
    """Unpack a detail, which may hold features alone. Callers share the result, and must not change it."""
    features, _, packed = detail.partition(_END_OF_FEATURES)
    outline = Outline(*json.loads(zlib.decompress(packed))) if packed else NO_OUTLINE
    return np.frombuffer(features, "<u4"), outline
