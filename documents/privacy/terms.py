"""Find given terms in a text, as whole words, whatever their case, accents and white space."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from core.text import name_key
from documents.privacy.spans import Span

_TOKEN = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u00ad])+|\S")
_fold = lru_cache(maxsize=4096)(name_key)


def find_terms(text: str, terms: Iterable[str]) -> Iterator[Span]:
    if not terms:
        return
    # Tokens hold no space, so a search in the tokens joined by spaces finds whole words only.
    needles = {"".join(f" {_fold(token)}" for token in _TOKEN.findall(term)) + " " for term in terms}
    needles = {needle for needle in needles if needle.strip()}
    if not needles:
        return
    starts, ends, pieces, place = {}, {}, [], 0
    for token in _TOKEN.finditer(text):
        pieces.append(f" {_fold(token[0])}")
        starts[place] = token.start()
        place += len(pieces[-1])
        ends[place] = token.end()
    haystack = "".join(pieces) + " "
    for needle in needles:
        length = len(needle) - 1
        found = haystack.find(needle)
        while found >= 0:
            whole = found in starts and found + length in ends
            if whole:
                yield Span(starts[found], ends[found + length], "term")
            found = haystack.find(needle, found + (length if whole else 1))
