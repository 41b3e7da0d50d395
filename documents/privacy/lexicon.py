"""Look words up in the lists of names and in the dictionaries, which load on first use."""

import json
from bisect import bisect_left
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

from documents.privacy.wordlists import HIGHEST_COUNT, fold, read_lists

__all__ = ["Names", "fold", "frequency_of", "load_names", "portuguese_frequency_of"]


class Names(NamedTuple):
    given: frozenset[str]
    family: frozenset[str]


def load_names(title: str) -> Names:
    """One of the lists in `wordlists.NAMES`."""
    return _load_lists()[0][title]


def frequency_of(key: str) -> int:
    """A folded word's highest count in any dictionary: 0 if it is in none, about 50 if it is rare."""
    return _look_up(key) >> 16 & HIGHEST_COUNT


def portuguese_frequency_of(key: str) -> int:
    return _look_up(key) & HIGHEST_COUNT


@lru_cache(maxsize=4096)
def _look_up(key: str) -> int:
    table, digest = _load_lists()[1], crc32(key.encode("utf-8", "replace"))
    entry = table[bisect_left(table, (digest + 1) << 32) - 1]
    return entry if entry >> 32 == digest else 0


@cache
def _load_lists() -> tuple[dict[str, Names], memoryview]:
    data = read_lists()
    end = data.index(b"\n") + 1
    names = {title: Names(*map(frozenset, parts)) for title, parts in json.loads(data[:end]).items()}
    return names, memoryview(data)[end:].cast("Q")
