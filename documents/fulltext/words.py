"""How printed text and typed queries become words, the same way for every database."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from core.text import fold
from documents.fulltext.spellings import (
    Change,
    changed,
    closed_words,
    joined_numbers,
    other_days,
    plain,
    unpadded_numbers,
)

MOST_TERMS = 12
MOST_SPELLINGS = 24
LONGEST_WORD = 64
BREAK = "¦"
"""A word of the index that no query can hold, so that no phrase runs across it."""
ASIDE = "§"
"""Begins each word of a source path, so that only a term which asks for those finds it."""
RESPELLED = " ¶"
"""What follows it in a text's words are other spellings."""
# How many words on either side come again with another spelling, so that a phrase runs through it.
AROUND_A_WORD, AROUND_A_NUMBER = 3, 1

_WORD = re.compile(r"\d+|[^\W\d_]+")
_UNSPACED = re.compile(r"[^\W_]+(?:[./-][^\W_]+){0,7}")  # A word, or a code such as AP-12/2024.
_NUMBER_MARK = re.compile(r"(?<=\d)[.,/\-\u2010-\u2015](?=\d)")
_TERM = re.compile(r'["“”]([^"“”]*)(?:["“”]|$)(\*?)|([^\s"“”]+)')


@dataclass(frozen=True)
class Term:
    """A word or a phrase. A document must hold one of its spellings."""

    spellings: tuple[tuple[str, ...], ...]
    prefix: bool = False

    def needles(self) -> list[str]:
        """What to look for in the result of `indexed_words`."""
        return [f" {' '.join(words)}{'' if self.prefix else ' '}" for words in self.spellings]

    def with_paths(self) -> "Term":
        """Return the term with spellings that also match in source paths."""
        marked = (tuple(ASIDE + word for word in words) for words in self.spellings)
        return Term((*self.spellings, *marked), self.prefix)


def split_words(text: str) -> tuple[str, ...]:
    return tuple(word[:LONGEST_WORD] for word in _WORD.findall(fold(text)))


def without_number_marks(text: str) -> str:
    return _NUMBER_MARK.sub("", text)


def indexed_words(text: str) -> str:
    """Turn a text into what the index stores: its words between spaces, then their other spellings.

    A line with a number such as 123.456-7 comes again, with 1234567.
    """
    again = [bare for line in text.splitlines() if (bare := without_number_marks(line)) != line]
    others = _as_phrases(dict.fromkeys(map(split_words, _respelled(plain(text)))))
    return _as_phrases(map(split_words, (text, *again))) + (others and RESPELLED + others)


def path_words(path: str) -> str:
    return "".join(f" {ASIDE}{word}" for word in indexed_words(path).split()) + f" {BREAK}" if path else ""


def holds_terms(words: str, terms: Iterable[Term]) -> bool:
    """Whether one document's indexed words hold every term, as the database's index would answer."""
    return all(any(needle in words for needle in term.needles()) for term in terms)


def as_term(text: str, prefix: bool = False) -> Term:
    """A word or a phrase in each of its spellings, the typed one first."""
    typed = plain(text)
    ways = [*closed_words(typed), *([change] for change in joined_numbers(typed, typed=True))]
    if not prefix:
        ways += [*unpadded_numbers(typed, typed=True), *other_days(typed)]
    others = [changed(typed, way, 0, len(typed)) for way in ways if way and "@" not in typed]
    return _term(map(split_words, (text, without_number_marks(text), *others)), prefix)


def parse_query(query: str) -> list[Term]:
    """Turn a typed query into terms. Quotation marks make a phrase and a final * a prefix; nothing else."""
    found = _TERM.findall(query)
    crowded = len({split_words(phrase or word) for phrase, _star, word in found} - {()}) > MOST_TERMS
    terms: list[Term] = []
    for loose, some in groupby(found, lambda one: bool(one[2]) and not one[2].endswith("*")):
        if loose:
            terms += _neighbours([word for _phrase, _star, word in some], crowded=crowded)
        else:
            texts = ((phrase or word, star) for phrase, star, word in some)
            terms += [as_term(text, bool(star) or text.endswith("*")) for text, star in texts]
    # A word that was typed twice is one term.
    merged: dict[tuple[tuple[str, ...], bool], list[tuple[str, ...]]] = {}
    for term in terms:
        if term.spellings:
            merged.setdefault((term.spellings[0], term.prefix), []).extend(term.spellings)
    return [_term(spellings, prefix) for (_typed, prefix), spellings in merged.items()]


def _neighbours(words: Sequence[str], *, crowded: bool) -> list[Term]:
    """Make a term of each word, adding the joined spelling to neighbours that may be one number.

    So a document must have either all of them, anywhere, or the number. If the query is `crowded`, numbers
    that follow one another become one term.
    """
    if crowded:
        runs = groupby(words, lambda word: not any(map(str.isalpha, word)))
        return [as_term(word) for number, run in runs for word in ([" ".join(run)] if number else run)]
    pieces = list(map(plain, words))
    text, starts = " ".join(pieces), [0, *accumulate(len(piece) + 1 for piece in pieces)]
    spellings = [list(as_term(word).spellings) for word in words]
    for change in (*joined_numbers(text, typed=True), *closed_words(text)[1]):
        first, last = bisect_left(starts, change.start + 1) - 1, bisect_left(starts, change.end + 1)
        whole = split_words(changed(text, [change], starts[first], starts[last] - 1))
        for own in spellings[first:last] if last - first > 1 else ():
            own.extend([whole] if own else [])
    return [_term(own) for own in spellings]


def _term(spellings: Iterable[tuple[str, ...]], prefix: bool = False) -> Term:
    return Term(tuple(dict.fromkeys(filter(None, spellings)))[:MOST_SPELLINGS], prefix)


def _as_phrases(phrases: Iterable[Sequence[str]]) -> str:
    return "".join(f" {' '.join(words)} {BREAK}" for words in phrases)


def _respelled(text: str) -> Iterator[str]:
    """The stretches that have another spelling, in that spelling."""
    spans = [match.span() for match in _UNSPACED.finditer(text)]
    for way in closed_words(text):
        yield from _stretches(text, spans, way, AROUND_A_WORD)
    for way in (*unpadded_numbers(text), *([change] for change in joined_numbers(text))):
        yield from _stretches(text, spans, way, AROUND_A_NUMBER)


def _stretches(
    text: str, spans: Sequence[tuple[int, int]], changes: Iterable[Change], reach: int
) -> Iterator[str]:
    """Each change with the words around it. Changes within reach of one another share a stretch."""
    near: list[Change] = []
    start = end = 0
    for change in changes:
        first = spans[max(0, bisect_left(spans, (change.start + 1,)) - 1 - reach)][0]
        if near and first >= end:
            yield changed(text, near, start, end)
            near = []
        start = start if near else first
        end = spans[min(len(spans), bisect_left(spans, (change.end,)) + reach) - 1][1]
        near.append(change)
    if near:
        yield changed(text, near, start, end)
