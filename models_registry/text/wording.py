"""Ranking a schedule's rules by their own words: BM25F over what the schedule says about each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from models_registry.text.preprocessing import tokens
from models_registry.text.vectors import read_words, word_weight

# The subject, the subjects above it, its note, what other notes send to it, and what it sends to others.
FIELD_WEIGHTS = (4, 2, 1, 0.5, 0.4)
SATURATION, LENGTH_MATTERS = 0.6, 0.3
# A rule high in the tree takes in more than one of its many leaves.
LEVEL_COST = 1.4
PREFIXES = (4, 6, 9)
_PLURALS = (("oes", "ao"), ("aes", "ao"), ("ais", "al"), ("eis", "el"), ("ns", "m"), ("res", "r"), ("s", ""))
_SENTENCE = re.compile(r"(?<=[.;])\s+(?=[^\W\d_])|\n")
_CODE = re.compile(r"\w*\d\w*(?:[./-]\w+)*")
_SENDS = re.compile(r"\b(?:classifi|c[oó]digo|code|ver\b|veja|see\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """A row of a schedule. A heading has no label."""

    label: int | None
    edition: int
    code: str
    above: tuple[str, ...]  # The subjects over it.
    subject: str
    note: str


class Wording:
    def __init__(self, entries: Sequence[Entry]) -> None:
        rules = [entry for entry in entries if entry.label is not None]
        self.labels = np.array([entry.label for entry in rules], int)
        # Counted from each edition's mean, or a flat schedule would outbid a deep one.
        levels = np.array([len(entry.above) for entry in rules], float)
        editions = np.unique([entry.edition for entry in rules], return_inverse=True)[1]
        self._levels = levels - (np.bincount(editions, levels) / np.bincount(editions))[editions]
        self._columns: dict[str, int] = {}
        cells: dict[tuple[int, int], float] = defaultdict(float)
        fields = [[Counter(chain(*map(_terms, tokens(text)))) for text in own] for own in _fields(entries)]
        for weight, field in zip(FIELD_WEIGHTS, zip(*fields, strict=True), strict=False):
            usual = np.mean([terms.total() for terms in field if terms] or [1])
            for row, terms in enumerate(field):
                length = 1 - LENGTH_MATTERS + LENGTH_MATTERS * terms.total() / usual
                for term, count in terms.items():
                    cells[self._columns.setdefault(term, len(self._columns)), row] += weight * count / length
        places = np.array(list(cells), int).reshape(-1, 2).T
        self._scores = csr_matrix((list(cells.values()), tuple(places)), (len(self._columns), len(rules)))
        having = np.diff(self._scores.indptr)
        rarity = np.repeat(np.log(1 + (len(rules) - having + 0.5) / (having + 0.5)), having)
        self._scores.data = rarity * self._scores.data / (SATURATION + self._scores.data)

    def scores(self, text: str) -> np.ndarray:
        """A score for each of `labels`; minus infinity for a rule that shares no word with the text."""
        weights = self._query(read_words(text))
        matched = (
            np.array(list(weights.values())) @ self._scores[list(weights)] if weights else 0 * self.labels
        )
        return np.where(matched > 0, matched - LEVEL_COST * self._levels, -np.inf)

    def coverage(self, text: str, label: int) -> float:
        """The share of the text's words that the schedule uses for the rule."""
        gains = self._gains(text, label)
        return sum(map(bool, gains.values())) / max(len(gains), 1)

    def matching_words(self, text: str, label: int, count: int) -> list[str]:
        """The text's words that count most for the rule."""
        gains = self._gains(text, label)
        return sorted((word for word in gains if gains[word]), key=lambda word: -gains[word])[:count]

    def _gains(self, text: str, label: int) -> dict[str, float]:
        own = self._of_rules[label]
        return {word: sum(own.get(term, 0) for term in _terms(word)) for word in read_words(text)}

    @cached_property
    def _of_rules(self) -> dict[int, dict[str, float]]:
        terms, cells = list(self._columns), self._scores.tocoo()
        found: dict[int, dict[str, float]] = defaultdict(dict)
        for term, label, score in zip(
            cells.row, self.labels[cells.col].tolist(), cells.data.tolist(), strict=True
        ):
            found[label][terms[term]] = score
        return found

    def _query(self, words: Sequence[str]) -> dict[int, float]:
        weights: dict[int, float] = {}
        for at, word in enumerate(words):
            for term in _terms(word):
                if (column := self._columns.get(term)) is not None and column not in weights:
                    weights[column] = min(1, word_weight(at))
        return weights


def _fields(entries: Sequence[Entry]) -> Iterator[list[str]]:
    """Each rule's texts, in the order of FIELD_WEIGHTS.

    "As for X, file it under 023.6" describes 023.6, and shows only that X is akin to the rule that says so.
    """
    own, received, sent = (defaultdict[tuple[int, str], list[str]](list) for _ in range(3))
    codes = {(entry.edition, entry.code) for entry in entries}
    for entry in entries:
        for sentence in _SENTENCE.split(entry.note):
            sends = _SENDS.search(sentence)
            named = _CODE.findall(sentence, sends.start()) if sends else []
            targets = {(entry.edition, code) for code in named if code != entry.code} & codes
            (sent if targets else own)[entry.edition, entry.code].append(sentence)
            for target in targets:
                received[target].append(sentence)
    for entry in entries:
        if entry.label is not None:
            notes = (" ".join(kind[entry.edition, entry.code]) for kind in (own, received, sent))
            yield [entry.subject, " ".join(entry.above), *notes]


@lru_cache(maxsize=20_000)
def _terms(word: str) -> tuple[str, ...]:
    """A word's search terms: its singular's first 4, 6 and 9 letters.

    That makes a longer match count for more.
    """
    endings = ((plural, one) for plural, one in _PLURALS if len(word) > 3 and word.endswith(plural))
    plural, one = next(endings, ("", ""))
    return tuple(f"{letters}{(word.removesuffix(plural) + one)[:letters]}" for letters in PREFIXES)
