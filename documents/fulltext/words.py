"""How printed text and typed queries become words, the same way for every database."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from core.text import fold

MOST_TERMS = 12
LONGEST_WORD = 64
BREAK = "¦"
"""A word of the index that no query can hold, so that no phrase runs across it."""
ASIDE = "§"
"""Begins each word of a source path, so that only a term which asks for those finds it."""

_WORD = re.compile(r"\d+|[^\W\d_]+")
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
        """The same, found in source paths too."""
        marked = (tuple(ASIDE + word for word in words) for words in self.spellings)
        return Term((*self.spellings, *marked), self.prefix)


def split_words(text: str) -> tuple[str, ...]:
    return tuple(word[:LONGEST_WORD] for word in _WORD.findall(fold(text)))


def without_number_marks(text: str) -> str:
    return _NUMBER_MARK.sub("", text)


def indexed_words(text: str) -> str:
    """The words between spaces. A line with a number such as 123.456-7 comes again, with 1234567."""
    again = [bare for line in text.splitlines() if (bare := without_number_marks(line)) != line]
    return "".join(f" {' '.join(split_words(part))} {BREAK}" for part in (text, *again))


def path_words(path: str) -> str:
    return "".join(f" {ASIDE}{word}" for word in indexed_words(path).split()) + f" {BREAK}" if path else ""


def holds_terms(words: str, terms: Iterable[Term]) -> bool:
    """What the database's index would answer for one document's indexed words."""
    return all(any(needle in words for needle in term.needles()) for term in terms)


def parse_query(query: str) -> list[Term]:
    """Quotation marks make a phrase and a final * a prefix. No other character is an operator."""
    terms = []
    for phrase, star, word in _TERM.findall(query):
        text = phrase or word
        spellings = dict.fromkeys(filter(None, map(split_words, (text, without_number_marks(text)))))
        if spellings:
            terms.append(Term(tuple(spellings), bool(star) or text.endswith("*")))
    return list(dict.fromkeys(terms))
